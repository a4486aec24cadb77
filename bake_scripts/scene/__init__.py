"""Reading Blender scenes, and storing results in them."""
