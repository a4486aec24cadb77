"""Moving a part's charts, by whole texels, into a small image of their own."""

from typing import NamedTuple

import numpy as np

from ..common.vectors import Floats, Ints

GAP = 2


class Shelves(NamedTuple):
    offsets: Ints
    """(charts, 2), what to add to a texel of each chart."""
    width: int
    height: int


def shelve(uvs: Floats, charts: Ints, stacked: bool) -> Shelves:
    """`uvs` is (triangles, 3, 2) in texels; `charts` numbers each triangle's chart from 0."""
    low, high = np.full((2, charts.max() + 1), np.inf), np.full((2, charts.max() + 1), -np.inf)
    for axis in (0, 1):
        np.minimum.at(low[axis], charts.repeat(3), uvs[..., axis].ravel().astype(float))
        np.maximum.at(high[axis], charts.repeat(3), uvs[..., axis].ravel().astype(float))
    first, last = np.floor(low.T).astype(np.int64) - GAP, np.ceil(high.T).astype(np.int64) + GAP
    sizes = last - first
    width = int(max(np.sqrt(sizes.prod(axis=1).sum()), sizes[:, 0].max()))

    order = np.argsort(-sizes[:, 1], kind="stable")
    ends = np.r_[0, np.cumsum(sizes[order, 0])]
    places, start, height = np.empty_like(sizes), 0, 0
    while start < len(order):
        stop = int(np.searchsorted(ends, ends[start] + width, side="right")) - 1
        places[order[start:stop]] = np.c_[ends[start:stop] - ends[start], np.full(stop - start, height)]
        start, height = stop, height + int(sizes[order[start], 1])

    as_it_lies = last.max(axis=0) - first.min(axis=0)
    if not stacked and as_it_lies.prod() <= width * height:
        return Shelves(np.broadcast_to(-first.min(axis=0), sizes.shape), *map(int, as_it_lies))
    return Shelves(places - first, width, height)
