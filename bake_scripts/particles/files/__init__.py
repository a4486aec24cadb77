"""Reading and writing particle files."""
