"""UV layouts: judging them, making them, and finding the surface point behind each texel."""
