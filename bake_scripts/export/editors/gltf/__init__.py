"""Editing glTF and GLB files."""
