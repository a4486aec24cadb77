"""Editing binary FBX files."""
