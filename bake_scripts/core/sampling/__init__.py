"""Estimating occlusion everywhere from rays at few points."""
