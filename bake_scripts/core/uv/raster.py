"""Which texels the triangles of a UV layout cover."""

from typing import NamedTuple

import numpy as np

from ..common.vectors import Floats, Ints, expand


class Spans(NamedTuple):
    """Runs of texels in one row, from `start` up to but not including `stop`."""

    triangle: Ints
    y: Ints
    start: Ints
    stop: Ints


def spans(uvs: Floats, width: int, height: int) -> Spans:
    """The texel centres inside each triangle of `uvs`, (triangles, 3, 2) in texels, of either winding.

    A centre on an edge belongs to exactly one of the two triangles that share it.
    """
    by_height = np.argsort(uvs[..., 1], axis=1)
    xs, ys = (np.take_along_axis(uvs[..., axis], by_height, 1).T.astype(np.float64) for axis in (0, 1))
    first, middle, last = _next_centre(ys, height)

    def crossing(low: int, high: int, triangle: Ints, y: Ints) -> Ints:
        rise = ys[high] - ys[low]
        slope = (xs[high] - xs[low]) / np.where(rise > 0, rise, 1)
        return _next_centre(xs[low][triangle] + slope[triangle] * (y + 0.5 - ys[low][triangle]), width)

    halves = []
    for low, bottom, top in ((0, first, middle), (1, middle, last)):
        triangle, row = expand(top - bottom)
        y = bottom[triangle] + row
        long_side, short_side = crossing(0, 2, triangle, y), crossing(low, low + 1, triangle, y)
        columns = triangle, y, np.minimum(long_side, short_side), np.maximum(long_side, short_side)
        filled = np.flatnonzero(long_side != short_side)
        halves.append([column[filled].astype(np.int32) for column in columns])
    return Spans(*map(np.concatenate, zip(*halves, strict=True)))


def coverage(runs: Spans, width: int, height: int) -> Ints:
    """How many triangles cover each texel centre, (height, width)."""
    steps = np.zeros(height * width + 1, np.int16)
    rows = runs.y.astype(np.int64) * width
    np.add.at(steps, rows + runs.start, np.int16(1))
    np.add.at(steps, rows + runs.stop, np.int16(-1))
    return np.cumsum(steps, out=steps)[:-1].reshape(height, width)


def signed_areas(uvs: Floats) -> Floats:
    """The area of each triangle of (triangles, 3, 2); negative where it winds clockwise."""
    first, second = uvs[:, 1] - uvs[:, 0], uvs[:, 2] - uvs[:, 0]
    return (first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2


def _next_centre(coordinates: Floats, size: int) -> Ints:
    return np.ceil(coordinates - 0.5).clip(0, size).astype(np.int64)
