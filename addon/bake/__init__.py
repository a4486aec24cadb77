"""The Bake panel."""
