"""The exported objects, their meshes and their materials."""
