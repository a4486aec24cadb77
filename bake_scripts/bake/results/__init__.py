"""Storing a finished bake in the open file and in the artist's folder."""
