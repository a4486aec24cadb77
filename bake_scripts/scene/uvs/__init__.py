"""Judging and making UV layouts, in numpy alone."""
