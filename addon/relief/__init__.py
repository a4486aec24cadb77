"""The Relief panel."""
