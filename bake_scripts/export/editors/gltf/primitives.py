"""Giving a primitive new values at its corners, with vertices split where they differ."""

from collections.abc import Mapping
from copy import deepcopy

import numpy as np

from ....core.common.vectors import Floats, Ints
from ....core.geometry.topology import hash_rows
from .document import GltfFile
from .references import Json

TRIANGLES, STRIP, FAN = 4, 5, 6
UNUSED_VALUE = {"TANGENT": (1, 0, 0, 1), "NORMAL": (0, 0, 1)}
"""For vertices of no triangle. These must be of unit length all the same."""


def read_indices(file: GltfFile, primitive: Json) -> Ints:
    if "indices" in primitive:
        return file.read(primitive["indices"]).ravel().astype(np.int64)
    return np.arange(vertex_count(file, primitive))


def vertex_count(file: GltfFile, primitive: Json) -> int:
    return int(file.json["accessors"][primitive["attributes"]["POSITION"]]["count"])


def triangle_corners(primitive: Json, indices: Ints) -> Ints:
    """The vertex of each corner, three to a triangle. Points and lines have none."""
    mode, first = primitive.get("mode", TRIANGLES), np.arange(max(len(indices) - 2, 0))
    if mode == STRIP:
        return indices[np.c_[first, first + 1 + first % 2, first + 2 - first % 2].ravel()]
    if mode == FAN:
        return indices[np.c_[0 * first, first + 1, first + 2].ravel()]
    return indices[: len(indices) // 3 * 3 if mode == TRIANGLES else 0]


def with_values(
    file: GltfFile, primitive: Json, corners: Ints, values: Mapping[str, Floats], whole: bool
) -> Json:
    """A copy that has these triangles, with a row of each of `values` for each corner.

    If they are the `whole` primitive, its vertices keep their numbers, and the split ones follow.
    """
    result, count = deepcopy(primitive), vertex_count(file, primitive)
    if whole and not values:
        return result
    kept = np.unique(corners)
    # Primitives that share one long list of vertices would each get a copy of all of it.
    kept = np.arange(count) if whole and 2 * len(kept) > count else kept
    indices = np.searchsorted(kept, corners)
    keys = hash_rows(np.concatenate([np.empty((len(corners), 0)), *values.values()], axis=1), corners + 1)
    first_keys = np.zeros(len(kept), keys.dtype)
    first_keys[indices[::-1]] = keys[::-1]
    differing = np.flatnonzero(keys != first_keys[indices])
    _, firsts, numbers = np.unique(keys[differing], return_index=True, return_inverse=True)
    indices[differing] = len(kept) + numbers
    sources = np.r_[kept, corners[differing[firsts]]]

    if not whole or not np.array_equal(sources, np.arange(count)):
        for attributes in (result["attributes"], *result.get("targets", ())):
            for name, accessor in attributes.items():
                attributes[name] = file.add_attribute(
                    file.read(accessor)[sources], file.json["accessors"][accessor]
                )
        result["indices"] = file.add_indices(indices)
        if "mode" in result:
            result["mode"] = TRIANGLES
    written: dict[int, int] = {}
    for name, rows in values.items():
        if id(rows) not in written:
            by_vertex = np.full((len(sources), rows.shape[1]), UNUSED_VALUE.get(name, 0), np.float32)
            by_vertex[indices] = rows
            written[id(rows)] = file.add_attribute(by_vertex)
        result["attributes"][name] = written[id(rows)]
    return result
