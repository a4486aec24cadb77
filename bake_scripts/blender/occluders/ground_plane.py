"""An endless floor under the baked objects."""

from collections.abc import Collection

import numpy as np

from ...core.common.vectors import Floats
from ..data.arrays import new_mesh
from ..data.scratch import Scratch
from .occluder import Occluder

GROUND_RADIUS = 1000
"""As a multiple of the targets' diagonal. Under 0.1% of the rays pass its edge."""
GROUND_GAP = 2e-4
"""As a share of that diagonal, so that a face that rests on the ground is not in its plane."""


def ground_height(points: Floats) -> float:
    return float(points[:, 2].min() - GROUND_GAP * np.linalg.norm(np.ptp(points, axis=0)))


def ground_plane(points: Collection[Floats], scratch: Scratch) -> Occluder:
    """A floor under the lowest of some arrays of world-space points."""
    low = np.min([each.min(axis=0) for each in points], axis=0)
    high = np.max([each.max(axis=0) for each in points], axis=0)
    size = np.linalg.norm(high - low)
    matrix = np.eye(4)
    matrix[:3, 3] = *(low[:2] + high[:2]) / 2, ground_height(np.array([low, high]))
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * GROUND_RADIUS * size
    mesh = scratch.add(new_mesh(corners, np.arange(4), np.array([4])))
    mesh.update(calc_edges=True)
    return Occluder("Ground plane", mesh, matrix[None])
