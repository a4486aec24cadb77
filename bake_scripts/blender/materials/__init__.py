"""Reading an artist's materials."""
