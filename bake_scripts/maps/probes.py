"""The questions that a tracer is asked, and the form of its answers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .vectors import Bools, Floats, Ints, dot, length, unit

OPEN_MOMENT = 2 / 3
"""The length of the moment on an open surface."""
BURIED_AO = 1e-4
"""Under this, no ray found the sky."""
MAX_TILT_COSINE = 0.05
REVERSED_COSINE = -0.5
"""A face is wound backwards only past this. At a sharp edge, smooth normals dip a little below their face."""
SEAT_TILE = 4
BLOCKED_RED = 1024.0
"""What a blocked ray adds to the red of the negative sky: so much that even one ray shows."""


@dataclass(frozen=True, eq=False)
class Probes:
    """Points on a surface, in world space."""

    positions: Floats
    """(n, 3) float64"""
    face_normals: Floats
    """(n, 3), on the side of `normals`."""
    normals: Floats
    """(n, 3), the shading normals."""
    face_sizes: Floats
    """(n,), how far each point's face reaches, which bounds the rounding error of its plane."""
    footprints: Floats | None = None
    """(n, 2, 3), the sides of a patch about each point to spread its rays over, which anti-aliases."""
    seats: Ints | None = None
    """(n,), rising: a place in a row-major square of SEAT_TILE² for each probe, squares counted in turn.

    Cycles gives the pixels of such a square complementary rays, so neighbours' errors cancel when blended.
    """

    def __getitem__(self, chosen: slice | Ints) -> "Probes":
        return Probes(**{name: values[chosen] for name, values in vars(self).items() if values is not None})


ProbesAt = Callable[[Ints], Probes]
"""The probes for some samples of a map."""

Trace = Callable[[Probes, int], Floats]
"""Given probes and the rays to spend on each, their occlusion, (n, 4): the residual and then A.

The residual is m - (2/3) A n. It is zero on an open surface, and so far smoother than the moment m.
"""


def partly_blocked(negative: Floats) -> Bools:
    """Which probes need the positive sky too. The negative, (n, 3), shows the rest to be open or buried."""
    return (negative[:, 0] > 1) & negative[:, 1:].any(axis=1)


def occlusion_from_skies(positive: Floats, negative: Floats, probes: Probes) -> Floats:
    """Composite the two sky bakes, each (n, 3).

    Cycles drops the rays that point below the face. Counting the blocked ones tells how many were left,
    so a smooth-shaded convex surface comes out exactly open.
    """
    total = positive + negative
    unblocked = total[:, 1:2]
    counted = unblocked + (total[:, :1] - unblocked) / BLOCKED_RED
    share = np.divide(1, counted, out=np.zeros_like(counted), where=counted > 1e-6)
    ao = (unblocked * share).clip(0, 1)

    cosine = dot(probes.normals, probes.face_normals)[:, None].clip(-1, 1)
    tilt = np.arccos(cosine)
    above_face = (1 + cosine) / 2
    open_moment = OPEN_MOMENT / np.pi * ((np.pi - tilt) * probes.normals + np.sin(tilt) * probes.face_normals)
    residual = (2 * positive - unblocked) * above_face * share - ao * open_moment

    # No sky gives a longer residual than this. It removes the sampling noise where nothing is blocked.
    longest = 1.25 * np.minimum(ao, 1 - ao)
    residual *= np.minimum(1, longest / np.maximum(length(residual)[:, None], 1e-12))
    return np.c_[residual, ao].astype(np.float32)


def is_contact(darker: Floats, lighter: Floats, rays: int) -> Bools:
    """Whether two neighbours' AO marks the edge of a buried place, and not just bad luck in a dark one."""
    return (darker < BURIED_AO) & (lighter > max(2.5 / rays, 0.03))


def moments(residuals: Floats, ao: Floats, normals: Floats) -> Floats:
    """The moment from planes, (3, ...). A touch of the normal gives it a direction where A is 0."""
    return residuals * (ao > 0) + normals * (ao * np.float32(OPEN_MOMENT) + np.float32(1e-5))


def facing(face_normals: Floats, normals: Floats) -> tuple[Floats, Floats]:
    """Both normals, (n, 3), made fit to trace with: the face turned to the side that is shaded."""
    backwards = dot(face_normals, normals)[:, None] < REVERSED_COSINE
    face_normals = np.where(backwards, -face_normals, face_normals)
    normals = unit(
        normals + face_normals * np.maximum(MAX_TILT_COSINE - dot(face_normals, normals), 0)[:, None]
    )
    has_area = face_normals.any(axis=1, keepdims=True)
    normals[~normals.any(axis=1)] = 0, 0, 1
    return np.where(has_area, face_normals, normals), normals
