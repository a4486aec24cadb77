"""Materials that an engine cannot read, as textures that it can."""
