"""Deciding what is baked, on which UVs, and among which occluders."""
