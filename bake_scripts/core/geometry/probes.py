"""The surface points that a tracer is asked about."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..common.vectors import Bools, Floats, Ints, bounding_box, dot, unit

MAX_TILT_COSINE = 0.05
REVERSED_COSINE = -0.5
"""Below zero, because smooth normals dip under their face at sharp edges without it being reversed."""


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
    """(n,), the size of each point's face, because larger faces have larger rounding errors."""
    bounds: Floats
    """(2, 3), the box around the whole surface that they lie on, where a tracer must be precise."""
    footprints: Floats | None = None
    """(n, 2, 3), the sides of a patch about each point to spread its rays over, which anti-aliases."""
    turned: Bools | None = None
    """(n,), those that take the mirror image of what their back sees."""

    @staticmethod
    def joined(several: Sequence["Probes"]) -> "Probes":
        """Where only some have footprints or are turned, the others get zeros, which mean neither."""
        arrays = {}
        for name in {name for each in several for name in each._arrays}:
            like = next(each._arrays[name] for each in several if name in each._arrays)
            zero = np.zeros((1, *like.shape[1:]), like.dtype)
            arrays[name] = np.concatenate(
                [
                    each._arrays[name] if name in each._arrays else zero.repeat(len(each.positions), axis=0)
                    for each in several
                ]
            )
        corners = np.concatenate([each.bounds for each in several])
        return Probes(bounds=bounding_box(corners), **arrays)

    @property
    def _arrays(self) -> dict[str, np.ndarray]:
        """Those with a row for each probe."""
        return {name: each for name, each in vars(self).items() if each is not None and name != "bounds"}

    def from_behind(self, chosen: Bools) -> "Probes":
        signs = np.where(chosen, -1, 1)[:, None]
        return replace(
            self, normals=self.normals * signs, face_normals=self.face_normals * signs, turned=None
        )

    def __getitem__(self, chosen: slice | Ints) -> "Probes":
        return replace(self, **{name: each[chosen] for name, each in self._arrays.items()})


ProbesAt = Callable[[Ints], Probes]
"""The probes for some samples of a map."""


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
