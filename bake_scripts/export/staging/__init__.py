"""Turning the open file into the asset that Blender's exporters are to write."""
