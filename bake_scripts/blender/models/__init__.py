"""Opening and writing model files."""
