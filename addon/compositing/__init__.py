"""The Compositing panel."""
