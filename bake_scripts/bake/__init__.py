"""From objects and settings to stored maps."""
