"""How triangles hang together. Corners meet by value, since importers split vertices at every seam."""

import numpy as np

from ..common.vectors import Floats, Ints

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def hash_rows(values: Floats, salt: Ints | int = 0) -> Ints:
    """A 64-bit number for each row of (..., k) that is equal for equal rows with equal salt."""
    bits = (values.astype(np.float32) + np.float32(0)).view(np.uint32)  # adding 0 turns -0 into 0
    hashes = np.zeros(values.shape[:-1], np.uint64) + np.asarray(salt).astype(np.uint64) * _MIXER
    for column in np.moveaxis(bits, -1, 0):
        hashes += column
        hashes *= _MIXER
        hashes ^= hashes >> np.uint64(29)
    return hashes


def following(corners: Ints) -> Ints:
    """The next corner of the same triangle. A corner is numbered 3 * triangle + 0, 1 or 2."""
    return corners + np.where(corners % 3 == 2, -2, 1)


def shared_edges(points: Ints) -> Ints:
    """The corners on each edge that two triangles share, as (2 sides, 2 ends, edges).

    `points` is (triangles, 3) of `hash_rows`, equal where corners meet.
    """
    keys = (points + np.roll(points, -1, axis=1)).ravel()
    order = np.argsort(keys)
    keys = keys[order]
    twins = np.flatnonzero(keys[1:] == keys[:-1])
    one, other = np.minimum(order[twins], order[twins + 1]), np.maximum(order[twins], order[twins + 1])
    other_ends = np.array([other, following(other)])
    aligned = points.ravel()[one] == points.ravel()[other]
    return np.array([[one, following(one)], np.where(aligned, other_ends, other_ends[::-1])])


def components(count: int, one: Ints, other: Ints) -> Ints:
    """Number the groups that the links one[i] - other[i] join, in the order of their first members."""
    roots = np.arange(count)
    while len(one):
        np.minimum.at(roots, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(jumped := roots[roots], roots):
            roots = jumped
        one, other = roots[one], roots[other]
        apart = one != other
        one, other = one[apart], other[apart]
    return (np.cumsum(roots == np.arange(count)) - 1)[roots]
