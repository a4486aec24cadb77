"""Meshes, materials and lights on the GPU."""
