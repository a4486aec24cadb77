"""Occlusion worked out on the GPU, with no bake."""
