"""The preview as image files, drawn with no window."""
