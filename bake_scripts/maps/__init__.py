"""Surfaces, probes, reconstruction, spaces and image files, in numpy alone."""
