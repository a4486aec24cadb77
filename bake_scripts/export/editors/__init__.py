"""Adding a bake to a model file in place. All else in the file stays as it was."""
