"""The kinds of thing that block the sky, each turned into triangles."""
