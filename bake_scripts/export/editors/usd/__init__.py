"""Editing USD files, with the library that Blender ships."""
