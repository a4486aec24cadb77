"""How large an error looks, in 8-bit sRGB levels. That decides where probes and rays go."""

import numpy as np

from ..common.vectors import Bools, Floats, Ints
from .lattice import CORNERS
from .occlusion import noise_variance
from .probe_graph import SLOT

SRGB_SLOPE = 255 * 1.055 / 2.4
"""At white."""
DARKEST_SEEN = 0.05
"""Under this AO, detail fades from sight."""
RAY_POWER = 0.28
"""How fast rays follow visible noise. It would be 1 / 2.4 if the fit did not even the noise out too."""
EDGES = ((0, 1), (2, 3), (0, 2), (1, 3))
"""A cell's bottom, top, left and right, by their corners."""
HIDDEN_STEP = 0.06
"""How much of the change along an edge may be a step, which the curvature at its ends does not show."""
CONTACT_STEP = 0.35
"""The same, for the AO of an edge that runs into a solid."""
NORMAL_GAIN, CREASE = 2.0, 0.08
"""As the normal turns, A changes by the gain times A (1 - A). Even an open surface can hide a crease."""


def display_slope(ao: Floats) -> Floats:
    """Levels for each unit of A. The sRGB curve is steepest in the dark."""
    slope = SRGB_SLOPE * np.maximum(ao, np.float32(DARKEST_SEEN)) ** np.float32(1 / 2.4 - 1)
    return slope * np.clip(ao / DARKEST_SEEN, 0.1, 1)


def ray_share(ao: Floats) -> Floats:
    """The rays that a probe deserves, as a share of a half-open one's."""
    both = np.append(ao.clip(0, 1), np.float32(0.5))
    noise = noise_variance(both, 128) * display_slope(both) ** 2
    return (noise[:-1] / noise[-1]) ** RAY_POWER


def edge_errors(corners: Ints, ao: Floats, curvature: Floats, buried: Bools) -> Floats:
    """(4 EDGES, cells), what blending would cost in the middle of each. `curvature` is (8, probes)."""
    errors = np.empty((4, len(corners)), np.float32)
    columns = np.ascontiguousarray(corners.T)
    for index, (start, end) in enumerate(EDGES):
        slot, one, other = SLOT[tuple(CORNERS[end] - CORNERS[start])], columns[start], columns[end]
        first, last = ao.take(one), ao.take(other)
        middle = (first + last) / 2
        error = (curvature[slot].take(one) + curvature[7 - slot].take(other)) / 4
        error += HIDDEN_STEP * np.abs(first - last)
        error += middle * (buried.take(one) != buried.take(other)) * CONTACT_STEP
        errors[index] = error * display_slope(middle)
    return errors


def inner_errors(edges: Floats, across: Floats, up: Floats) -> Floats:
    """The same at places in cells, from 0 to 1. On an edge, only that edge's error counts."""
    bottom, top, left, right = edges
    along_rows = 4 * across * (1 - across) * (bottom + up * (top - bottom))
    along_columns = 4 * up * (1 - up) * (left + across * (right - left))
    return np.maximum(along_rows, along_columns)


def normal_errors(squared_sines: Floats, ao: Floats) -> Floats:
    """What it costs that normals leave the blend of those that were traced with."""
    ao = ao.clip(0, 1)
    change = NORMAL_GAIN * np.sqrt(squared_sines) * ao * (1 + CREASE - ao)
    return change * display_slope(ao)
