"""Shading the particles of Blender objects."""
