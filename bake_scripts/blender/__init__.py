"""Blender's data to arrays and back. It knows no settings, and decides nothing."""
