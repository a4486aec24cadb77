"""Image file formats, and operations on pixels."""
