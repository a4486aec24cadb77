"""Small operations on arrays of vectors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def dot(a: Floats, b: Floats) -> Floats:
    """Dot products along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Unit vectors along the last axis; zero stays zero."""
    return vectors / np.maximum(length(vectors), np.finfo(vectors.dtype).tiny)[..., None]


def transform_points(points: Floats, matrix: Floats) -> Floats:
    """Points (..., 3) under a (4, 4) matrix."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def transform_normals(normals: Floats, matrix: Floats) -> Floats:
    """Normals (..., 3) under a (4, 4) matrix, by its inverse transpose; not of unit length."""
    return normals @ np.linalg.pinv(matrix[:3, :3]).astype(normals.dtype)
