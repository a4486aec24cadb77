"""Finding, for points of a low-poly mesh, the points of the high-poly mesh that they stand for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..common.vectors import Bools, Floats, Ints, dot, length, unit
from .triangles import Triangles


class Hits(NamedTuple):
    found: Bools
    positions: Floats
    face_normals: Floats
    normals: Floats


Cast = Callable[[Floats, Floats], Hits]
"""The first hit on each path from its start, both (n, 3)."""


@dataclass(frozen=True, eq=False)
class Projection:
    """Rays start on an envelope around the low mesh and run inwards through it."""

    corners: Floats
    """(triangles, 3, 3), the low mesh, in the space of the casts."""
    outwards: Floats
    """(triangles, 3, 3), from each corner to the envelope."""
    height: float | None
    """The envelope's distance, also between corners; None for a cage, whose faces are flat."""
    depth: float
    """How far the rays go on behind the low mesh."""
    cast_high: Cast
    cast_low: Cast | None
    """If given, an envelope that would reach another piece of the low mesh stops halfway there."""

    def project(self, triangles: Ints, weights: Floats) -> Hits:
        """For points at `weights`, (n, 2), of each triangle's second and third corner."""
        blend = np.c_[1 - weights.sum(axis=1), weights].astype(np.float32)
        points, outwards = (
            np.einsum("nc,ncd->nd", blend, each.take(triangles, axis=0))
            for each in (self.corners, self.outwards)
        )
        if self.height:
            outwards = unit(outwards) * np.float32(self.height)
        if self.cast_low:
            across = self.cast_low(points + outwards * np.float32(0.01), outwards * 2)
            facing_us = np.flatnonzero(dot(across.face_normals, outwards) < 0)
            outwards[facing_us] = (across.positions[facing_us] - points[facing_us]) / 2
        hits = self.cast_high(points + outwards, -outwards - unit(outwards) * np.float32(self.depth))
        # A face seen from behind is the inside of the high mesh: the ray began too deep.
        return hits._replace(found=hits.found & (dot(hits.normals, outwards) > -0.3 * length(outwards)))


def averaged_normals(triangles: Triangles) -> Floats:
    """(triangles, 3, 3), the same for all corners in one place, so that hard edges leave no gaps."""
    to_next = unit(np.roll(triangles.corners, -1, axis=1) - triangles.corners)
    angles = np.arccos(dot(to_next, -np.roll(to_next, 1, axis=1)).clip(-1, 1))
    faces = unit(np.cross(*triangles.edges(slice(None))))
    faces *= np.where(dot(faces, triangles.normals.sum(axis=1)) < 0, -1, 1)[:, None]
    point = np.unique(triangles.points.ravel(), return_inverse=True)[1]
    weighted = (faces[:, None] * angles[..., None]).reshape(-1, 3)
    averaged = unit(np.stack([np.bincount(point, axis) for axis in weighted.T], axis=1))[point].reshape(
        -1, 3, 3
    )
    return np.where(averaged.any(axis=2, keepdims=True), averaged, faces[:, None])
