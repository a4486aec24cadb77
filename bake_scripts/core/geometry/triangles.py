"""The triangles of a map's parts, together in world space."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..common.vectors import Bools, Floats, Ints, expand, length, transform_normals, transform_points, unit
from .part import Part
from .probes import Probes, facing
from .topology import hash_rows


class Triangles:
    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        self.part: Ints = np.repeat(np.arange(len(parts)), [len(part.vertices) for part in parts])
        """(triangles,)"""
        self.corners: Floats = np.take(*self.indexed(), axis=0)
        """(triangles, 3, 3) float64"""
        self.normals: Floats = np.concatenate([_world_normals(part) for part in parts])
        """(triangles, 3, 3); normalise after interpolating, as a renderer does."""

    def __len__(self) -> int:
        return len(self.part)

    @cached_property
    def points(self) -> Ints:
        """(triangles, 3), equal for the corners of one part that are in the same place."""
        hashes = [hash_rows(part.positions, salt)[part.vertices] for salt, part in enumerate(self.parts)]
        return np.concatenate(hashes)

    @cached_property
    def _turned(self) -> Bools | None:
        if all(part.turned is None for part in self.parts):
            return None
        return np.concatenate(
            [np.zeros(len(p.vertices), bool) if p.turned is None else p.turned for p in self.parts]
        )

    @cached_property
    def areas(self) -> Floats:
        return length(np.cross(*self.edges(slice(None)))) / 2

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3), the lowest and the highest coordinates."""
        axes = [self.corners[..., axis] for axis in range(3)]
        return np.array([[axis.min() for axis in axes], [axis.max() for axis in axes]])

    def of_part(self, index: int) -> slice:
        return slice(*np.searchsorted(self.part, [index, index + 1]))

    def local(self, name: str) -> Floats:
        """The parts' own `normals`, `uvs` or `tangents`, joined: (triangles, 3, k)."""
        return np.concatenate([getattr(part, name) for part in self.parts])

    def indexed(self) -> tuple[Floats, Ints]:
        """World-space vertices, (n, 3), and the three of each triangle."""
        starts = np.cumsum([0, *(len(part.positions) for part in self.parts)])
        return (
            np.concatenate([transform_points(part.positions, part.matrix) for part in self.parts]),
            np.concatenate([part.vertices + start for part, start in zip(self.parts, starts, strict=False)]),
        )

    def edges(self, triangles: Ints | slice) -> tuple[Floats, Floats]:
        """From the first corner to the second and to the third, each (n, 3)."""
        corners = self.corners[triangles]
        return corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]

    def probes(self, triangles: Ints, weights: Floats, steps: Floats | None = None) -> Probes:
        """Probes at `weights`, (n, 2), of each triangle's second and third corner.

        `steps`, (n, 2, 2), is how the weights change along each side of a footprint.
        """
        first, second = self.edges(triangles)
        normals = self.normals[triangles]
        u, v = weights[:, :1], weights[:, 1:]
        normal = unit(normals[:, 0] * (1 - u - v) + normals[:, 1] * u + normals[:, 2] * v)
        return Probes(
            self.corners[triangles, 0] + first * u + second * v,
            *facing(unit(np.cross(first, second)), normal.astype(np.float64)),
            face_sizes=np.maximum(length(first), length(second)),
            bounds=self.bounds,
            footprints=None if steps is None else steps @ np.stack([first, second], axis=1),
            turned=None if self._turned is None else self._turned[triangles],
        )

    def spread(self, count: int, shares: Floats | None = None) -> tuple[Ints, Floats]:
        """`count` points spread over the triangles by their areas or `shares`, as `scatter` gives them."""
        totals = np.cumsum(self.areas if shares is None else shares)
        chosen = np.searchsorted(totals, (np.arange(count) + 0.5) / max(count, 1) * totals[-1])
        return self.scatter(np.bincount(chosen, minlength=len(self)))

    def scatter(self, counts: Ints) -> tuple[Ints, Floats]:
        """Evenly spread points, `counts` on each triangle: their triangles, and weights for `probes`."""
        triangles, number = expand(counts)
        # Each three points are turned copies of one another, so no corner is favoured.
        ring, turn = np.divmod(number, 3)
        radius = np.sqrt((ring + 0.5) / np.ceil(counts / 3)[triangles])
        along = (ring * (np.sqrt(5) - 1) / 2 + 0.5) % 1
        weights = np.c_[1 - along, along, np.zeros_like(along)] * radius[:, None] + (1 - radius[:, None]) / 3
        return triangles, np.take_along_axis(weights, (turn[:, None] + [0, 1]) % 3, axis=1)


def _world_normals(part: Part) -> Floats:
    unscaled = part.matrix / max(np.abs(part.matrix[:3, :3]).max(), np.finfo(float).tiny)
    return transform_normals(part.normals.reshape(-1, 3), unscaled).reshape(-1, 3, 3)
