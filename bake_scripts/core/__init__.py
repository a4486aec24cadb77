"""The mathematics, in numpy alone: no bpy, and no knowledge of settings."""
