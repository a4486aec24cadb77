"""Maps and material textures as the image files that an engine reads."""
