"""Directions spread evenly over the sky."""

import numpy as np

from ..common.vectors import Floats, unit

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def fibonacci_sphere(count: int) -> Floats:
    """Unit vectors (count, 3) that each stand for the same solid angle, from +Z down to -Z.

    For an even count, the first half covers the upper hemisphere.
    """
    return spiral(1 - (2 * np.arange(count) + 1) / count)


def spiral(heights: Floats) -> Floats:
    """Unit vectors (n, 3) with these Z values, each a golden angle around Z from the last."""
    angles = np.arange(len(heights)) * GOLDEN_ANGLE
    widths = np.sqrt(1 - heights**2)
    return np.stack([np.cos(angles) * widths, np.sin(angles) * widths, heights], axis=1)


def axes_facing(back: Floats) -> Floats:
    """Rows right, up and `back`, with up as near to Z as it can be."""
    right = unit(np.array([-back[1], back[0], 0.0]) if abs(back[2]) < 1 - 1e-12 else np.array([1.0, 0, 0]))
    return np.array([right, np.cross(back, right), back])


def camera_axes(towards_viewer: Floats) -> Floats:
    """Rows right, up, and away from the viewer."""
    return axes_facing(towards_viewer) * [[1], [1], [-1]]
