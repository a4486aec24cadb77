"""Small operations on arrays of vectors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def expand(counts: Ints) -> tuple[Ints, Ints]:
    """For items that each make `counts` things: every thing's item, and its number within the item."""
    items = np.repeat(np.arange(len(counts)), counts)
    return items, np.arange(len(items)) - np.repeat(np.cumsum(counts) - counts, counts)


def dot(a: Floats, b: Floats) -> Floats:
    """Dot products along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Unit vectors along the last axis; zero stays zero."""
    return vectors / np.maximum(length(vectors), np.finfo(vectors.dtype).tiny)[..., None]


def bounding_box(points: Floats) -> Floats:
    """(2, 3), the lowest and the highest corner of the box around points, (n, 3)."""
    return np.array([points.min(axis=0), points.max(axis=0)])


def perpendiculars(normals: Floats) -> Floats:
    """(n, 2, 3), unit vectors that make a right-handed frame with each unit normal of (n, 3)."""
    first = unit(np.cross(normals, np.where(np.abs(normals[:, :1]) < 0.7, [1.0, 0, 0], [0, 1.0, 0])))
    return np.stack([first, np.cross(normals, first)], axis=1)


def bitangent_planes(normals: Floats, tangents: Floats, signs: Floats) -> Floats:
    """MikkTSpace's third axis, from vectors held as planes, (3, ...)."""
    return cross_planes(normals, tangents) * signs


def tangent_frames(normals: Floats, tangents: Floats) -> Floats:
    """(..., 3, 3), whose rows are the tangent, the bitangent and the normal. Tangents end in their sign."""
    planes = np.moveaxis(tangents, -1, 0)
    bitangents = bitangent_planes(np.moveaxis(normals, -1, 0), planes[:3], planes[3])
    return np.stack([tangents[..., :3], np.moveaxis(bitangents, 0, -1), normals], axis=-2)


def to_tangent_space(directions: Floats, normals: Floats, tangents: Floats) -> Floats:
    return dot(tangent_frames(normals, tangents), directions[..., None, :])


def from_tangent_space(directions: Floats, normals: Floats, tangents: Floats) -> Floats:
    return np.einsum("...i,...ij->...j", directions, tangent_frames(normals, tangents))


def transform_points(points: Floats, matrix: Floats) -> Floats:
    """Points (..., 3) under a (4, 4) matrix."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def transform_normals(normals: Floats, matrix: Floats) -> Floats:
    """Normals (..., 3) under a (4, 4) matrix, by its inverse transpose; not of unit length."""
    return normals @ np.linalg.pinv(matrix[:3, :3]).astype(normals.dtype)


def dot_planes(a: Floats, b: Floats) -> Floats:
    """Dot products of vectors held as planes, (3, ...), which is the faster form for whole images."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def unit_planes(vectors: Floats) -> Floats:
    """Unit vectors held as planes, (3, ...); zero stays zero."""
    return vectors / np.maximum(np.sqrt(dot_planes(vectors, vectors)), np.float32(1e-30))


def cross_planes(a: Floats, b: Floats) -> Floats:
    return np.stack([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
