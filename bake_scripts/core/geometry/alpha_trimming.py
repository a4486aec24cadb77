"""Cutting the clear parts off alpha-mapped triangles, so that rays need not stop there."""

import numpy as np

from ..common.vectors import Bools, Floats, Ints

MAX_DEPTH = 4
MAX_PIECES = 100_000
FILTER_REACH = 2
"""In texels, for the widest filter."""
_A, _B, _C = np.eye(3)
_AB, _BC, _CA = (_A + _B) / 2, (_B + _C) / 2, (_C + _A) / 2
QUARTERS = np.array([(_A, _AB, _CA), (_AB, _B, _BC), (_CA, _BC, _C), (_BC, _CA, _AB)])


def summed_areas(solid: Bools) -> Ints:
    """(height + 1, width + 1), how many solid texels lie below and to the left of each texel corner."""
    return np.pad(solid, (1, 0)).cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)


def affordable_depth(triangles: int) -> int:
    """How often so many triangles may be quartered."""
    return sum(triangles * 4**depth <= MAX_PIECES for depth in range(1, MAX_DEPTH + 1))


def trim(uvs: Floats, sums: Ints, depth: int) -> tuple[Ints, Floats]:
    """Pieces that cover all of (triangles, 3, 2) that reads a solid texel, given their `summed_areas`.

    Returns each piece's triangle, and its corners as weights of that triangle's, (pieces, 3, 3).
    """
    levels = [np.eye(3)[None]]
    for _ in range(depth):
        levels.append((QUARTERS @ levels[-1][:, None]).reshape(-1, 3, 3))
    needed = _may_read(levels[-1] @ uvs[:, None], sums)
    triangles, weights = [], []
    for pieces in levels:  # the largest pieces that are needed whole
        grouped = needed.reshape(len(uvs), len(pieces), -1)
        triangle, piece = np.nonzero(grouped.all(axis=2))
        grouped[triangle, piece] = False
        triangles.append(triangle)
        weights.append(pieces[piece])
    return np.concatenate(triangles), np.concatenate(weights)


def _may_read(uvs: Floats, sums: Ints) -> Bools:
    """For triangles, (..., 3, 2). The image may repeat, clamp or end at its edges."""
    size = np.array(sums.shape[::-1]) - 1

    def count(low: Floats, high: Floats) -> Ints:
        (x0, y0), (x1, y1) = (
            np.moveaxis(np.nan_to_num(each).clip(0, size).astype(int), -1, 0) for each in (low, high)
        )
        return sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]

    low, high = uvs.min(axis=-2) * size, uvs.max(axis=-2) * size
    low, high = np.floor(low) - FILTER_REACH, np.ceil(high) + FILTER_REACH
    # Just past an edge a filter reads the image's border, and further out it can read anything.
    border = 2 * FILTER_REACH
    slack = border * (count(np.minimum(border, size - border), size - border) == sums[-1, -1])
    inside = ((low >= -slack) & (high <= size + slack)).all(axis=-1)
    return ~inside | (count(low, high) > 0)
