"""Baking many files: job files, worker processes, resuming and reports."""
