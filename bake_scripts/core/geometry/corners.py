"""Finding a mesh's faces again after an importer has dropped some, or turned them over."""

import numpy as np

from ..common.vectors import Floats, Ints
from .topology import hash_rows

Faces = tuple[Ints, Ints]
"""The vertex of each corner, and each face's number of sides."""


def match_corners(original: Faces, imported: Faces) -> tuple[Ints, Ints] | None:
    """For each original corner the imported one, and the reverse. None if an imported face is not original.

    The corner of a dropped face gets that of its twin, or else any at the same vertex.
    """
    if all(np.array_equal(*pair) for pair in zip(original, imported, strict=True)):
        return (np.arange(len(original[0])),) * 2
    keys, imported_keys = _keys(*original), _keys(*imported)
    backward, found = _find(imported_keys, keys)
    if not found.all():
        return None
    forward, found = _find(keys, imported_keys)
    at_vertex = np.zeros(max(original[0].max(), imported[0].max()) + 1, np.int64)
    at_vertex[imported[0]] = np.arange(len(imported[0]))
    return np.where(found, forward, at_vertex[original[0]]), backward


def best_rotation(points: Floats, turned: Floats) -> Floats:
    """(3, 3), for rows: what takes the first shape nearest to the second. It mirrors only if it must."""
    spread = (points - points.mean(axis=0)).astype(float).T @ (turned - turned.mean(axis=0))
    left, strengths, right = np.linalg.svd(spread)
    if strengths[2] <= 1e-9 * strengths[0] and np.linalg.det(left @ right) < 0:  # flat, so either fits
        left[:, 2] *= -1
    return (left @ right).astype(np.float32)


def _keys(vertices: Ints, sides: Ints) -> Ints:
    """Equal for corners at one vertex of faces that have the same vertices."""
    hashes = hash_rows(np.zeros((len(vertices), 2)), vertices + 1)
    of_face = np.zeros(len(sides), np.uint64)
    np.add.at(of_face, np.repeat(np.arange(len(sides)), sides), hashes)
    return np.repeat(of_face, sides) * np.uint64(3) + hashes * (hashes | np.uint64(1))


def _find(keys: Ints, among: Ints) -> tuple[Ints, np.ndarray]:
    """Each key's index in `among`, and whether it is there. Repeated keys pair off in their order."""
    order, own_order = np.argsort(among, kind="stable"), np.argsort(keys, kind="stable")
    repeat = np.empty(len(keys), np.int64)
    repeat[own_order] = np.arange(len(keys)) - np.searchsorted(keys[own_order], keys[own_order])
    first, end = (np.searchsorted(among[order], keys, side) for side in ("left", "right"))
    return order[np.minimum(first + repeat, end - 1)], end > first
