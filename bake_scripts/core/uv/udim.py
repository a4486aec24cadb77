"""UDIM tiles, and which one each triangle lies in."""

import numpy as np

from ..common.vectors import Floats, Ints

OVERSHOOT = 2e-3
"""How far a face may reach over the edge of its tile."""
FIRST_TILE, UDIM_COLUMNS, UDIM_ROWS = 1001, 10, 100
LAST_TILE = FIRST_TILE + UDIM_COLUMNS * UDIM_ROWS - 1


def tiles_of(uvs: Floats) -> Floats:
    """The lower left corner of the tile that holds each triangle, (triangles, 2)."""
    centres = (uvs[:, 0] + uvs[:, 1] + uvs[:, 2]) / 3
    return np.where(np.abs(centres - 0.5) <= 0.5 + OVERSHOOT, 0, np.floor(centres))


def udim_numbers(tiles: Floats) -> Ints:
    return (FIRST_TILE + tiles[:, 0] + UDIM_COLUMNS * tiles[:, 1]).astype(np.int32)
