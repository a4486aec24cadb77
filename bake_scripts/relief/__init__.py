"""A map from a height map."""
