"""One module for each model file format."""
