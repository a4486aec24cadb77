"""Occlusion at vertices, fitted so that blending across each face matches what the face really sees.

Probing the vertices themselves would let one buried vertex blacken all its faces
(Kavan, Bargteil and Sloan 2011, "Least Squares Vertex Baking").
"""

from collections.abc import Callable

import numpy as np

from ..common.vectors import Floats, Ints, to_tangent_space, unit
from ..geometry.least_squares import solve
from ..geometry.probes import Probes
from ..geometry.topology import hash_rows
from ..geometry.triangles import Triangles
from ..sampling.occlusion import OPEN_MOMENT, Budget, Request, Tracing, moments
from ..sampling.quality import Quality
from .encoding import Encoding

PROBES = 40_000
"""Spread by area. A triangle gets at least three, or one in its middle if its share is under TINY."""
TINY = 0.5 / PROBES
FULL_PROBES, LEAST_SHARE = 3 * PROBES, 1 / 4
"""With more probes, each gets fewer rays: a vertex blends several, and its noise is too fine to see."""
BURIED_WEIGHT = 0.002
"""A point inside another solid is never seen, so it counts only where no other point does."""
SMOOTHING, TINY_SMOOTHING = 0.05, 0.4
"""One probe tells nothing of a triangle's slope, so fitting it closely would only sharpen noise."""
ROUNDS = 30


def vertex_colors(
    triangles: Triangles,
    probes_at: Callable[[Ints, Floats], Probes],
    quality: Quality,
    encoding: Encoding,
) -> Tracing[Floats]:
    """The bent normal and A at each triangle corner, (triangles, 3, 4)."""
    (part,) = triangles.parts
    normals = unit(triangles.normals)
    shares = triangles.areas / max(triangles.areas.sum(), np.finfo(float).tiny)
    counts = np.where(shares < TINY, 1, 3 * np.ceil(shares * PROBES / 3).clip(1, 100).astype(np.int64))
    triangle, weights = triangles.scatter(counts)
    alone = counts[triangle] == 1
    weights[alone] = 1 / 3
    probes = probes_at(triangle, weights)
    share = max(min(FULL_PROBES / len(triangle), 1), LEAST_SHARE)
    budget = Budget(quality.sky_rays * share, lambda _: quality.rays * share)
    found = yield Request(probes, budget)
    occlusion = np.vstack([found.sky.residuals, found.ao])
    # The residual is relative to the normal that was traced with, which may be a high-poly mesh's.
    occlusion[:3] += (
        OPEN_MOMENT * occlusion[3] * (probes.normals - triangles.probes(triangle, weights).normals).T
    )

    # Corners share a value unless a hard edge parts them.
    keys = hash_rows(np.round(part.normals, 3), triangles.points)
    vertex = np.unique(keys.ravel(), return_inverse=True)[1].reshape(-1, 3)[triangle].T
    blend = np.r_[1 - weights.sum(axis=1)[None], weights.T]
    importance = (shares / counts * counts.sum())[triangle].clip(1e-6)

    def gathered(at_probes: Floats | float) -> Floats:
        return np.bincount(vertex.ravel(), (blend * importance * at_probes).ravel())

    importance *= np.where(found.sky.behind_faces & ~found.sees_sky, BURIED_WEIGHT, 1)
    mass = gathered(1)
    values = np.array([gathered(channel) for channel in occlusion]) / mass
    missing = occlusion - (values[:, vertex] * blend).sum(axis=1)
    stiffness = gathered(np.where(alone, TINY_SMOOTHING, SMOOTHING))
    values += solve(vertex, blend * np.sqrt(importance), missing * np.sqrt(importance), stiffness, ROUNDS)

    at_corners = values[:, vertex[:, np.cumsum(counts) - 1].T]
    ao = at_corners[3].clip(0, 1)
    bent = np.moveaxis(moments(at_corners[:3], ao, np.moveaxis(normals, -1, 0)), 0, -1)
    if encoding.space != "world":
        bent = bent @ part.matrix[:3, :3]
    if encoding.space == "tangent":
        bent = to_tangent_space(bent, part.normals, triangles.local("tangents"))
    return np.concatenate([encoding.encode(unit(bent)), ao[..., None]], axis=-1).astype(np.float32)
