"""Triangles and points in space."""
