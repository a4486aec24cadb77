"""Exporting baked models to game engines."""
