"""Ambient occlusion for particles and point clouds. Only `blender` needs bpy."""
