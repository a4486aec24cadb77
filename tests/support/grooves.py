"""Endless V grooves along y, whose occlusion is known in closed form."""

import numpy as np


def groove_heights(x, period, depth):
    """0 at the ridges, which lie at multiples of the period."""
    return -depth * (1 - np.abs(2 * (x / period % 1) - 1))


def groove_answer(x, period, depth):
    """A and the moment above each x, from the angles between which a point sees the sky."""
    within = x % period
    left = within < period / 2
    across = np.where(left, within, period - within)  # from the near ridge
    tilt = np.arctan2(depth, period / 2)
    far_ridge = np.arctan2(period - across, -groove_heights(x, period, depth)) - tilt
    low, high = -np.pi / 2, np.minimum(far_ridge, np.pi / 2)
    ao = (np.sin(high) - np.sin(low)) / 2
    along_normal = (high - low + (np.sin(2 * high) - np.sin(2 * low)) / 2) * 2 / (3 * np.pi)
    sideways = (np.sin(high) ** 2 - np.sin(low) ** 2) * 2 / (3 * np.pi)
    moment_x = along_normal * np.sin(tilt) + sideways * np.cos(tilt)
    moment_z = along_normal * np.cos(tilt) - sideways * np.sin(tilt)
    return ao, np.c_[np.where(left, moment_x, -moment_x), 0 * ao, moment_z]


def clear_of_creases(x, period, margin):
    return np.abs((x + period / 4) % (period / 2) - period / 4) > margin
