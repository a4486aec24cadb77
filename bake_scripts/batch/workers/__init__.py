"""Baking the assets, on this machine or on a farm."""
