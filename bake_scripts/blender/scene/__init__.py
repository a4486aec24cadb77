"""The objects as a render shows them."""
