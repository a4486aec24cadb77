"""What every kind of occluder becomes: a mesh and its placements."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from ...core.common.vectors import Bools, Floats, Ints
from ...core.sampling.thin_occluders import ThinOccluders
from ..data.arrays import read_material_slots, read_positions, read_triangles
from ..materials.opacity_and_normals import is_only_a_volume, may_be_cut_out, may_transmit

MAX_MERGED_COPIES = 500_000
"""The triangles that repeats of one mesh may add before instancing it is the cheaper way."""


@dataclass(frozen=True, eq=False)
class Occluder:
    name: str
    mesh: bpy.types.Mesh
    """A private copy of the rendered geometry, whose slots hold the materials that a render uses."""
    matrices: Floats
    """(placements, 4, 4) float64, from object to world space."""
    objects: Sequence[bpy.types.Object] = ()
    """Each placement's, if it has one. A material may read its properties."""


@dataclass(frozen=True, eq=False)
class MergedOccluders:
    positions: Floats
    """(vertices, 3) in world space."""
    triangles: Ints
    separate: list[Occluder]
    """Those that are left out of the triangles, because they let rays through or are heavily instanced."""
    solid: tuple[Floats, Ints]
    """The positions and triangles again, with the opaque faces of the meshes that also let rays through."""

    @cached_property
    def thin(self) -> ThinOccluders:
        return ThinOccluders(*self.solid)


@dataclass(frozen=True, eq=False)
class OccluderSet:
    members: list[Occluder]
    cutouts: bool = True
    """Whether materials block by their alpha and their transmission."""
    ignore_backfaces: bool = False

    @cached_property
    def merged(self) -> MergedOccluders:
        """The opaque ones as one mesh, because Cycles pays for every object at every bake."""
        merged: list[tuple[Floats, Ints]] = []
        beside: list[tuple[Floats, Ints]] = []
        separate = []
        for occluder in self.members:
            vertices, opaque = read_triangles(occluder.mesh)[0], self._opaque_triangles(occluder.mesh)
            is_heavy = (len(occluder.matrices) - 1) * len(vertices) > MAX_MERGED_COPIES
            if is_heavy or not opaque.all():
                separate.append(occluder)
            if not is_heavy and opaque.any():
                placed = _copies(read_positions(occluder.mesh), vertices[opaque], occluder.matrices)
                (merged if opaque.all() else beside).append(placed)
        joined = _joined(merged)
        return MergedOccluders(*joined, separate, _joined([joined, *beside]) if beside else joined)

    @cached_property
    def all_solid(self) -> bool:
        """Whether every surface stops every ray."""
        meshes = (each.mesh for each in self.merged.separate)
        return not self.ignore_backfaces and all(self._opaque_triangles(mesh).all() for mesh in meshes)

    def _opaque_triangles(self, mesh: bpy.types.Mesh) -> Bools:
        return np.array([*map(self.is_opaque, mesh.materials or [None])])[read_material_slots(mesh)]

    def is_opaque(self, material: bpy.types.Material | None) -> bool:
        return not (
            is_only_a_volume(material)
            or (self.cutouts and (may_be_cut_out(material) or may_transmit(material)))
        )


def _joined(meshes: list[tuple[Floats, Ints]]) -> tuple[Floats, Ints]:
    starts = np.cumsum([0, *(len(positions) for positions, _ in meshes)]).tolist()
    return (
        np.concatenate([np.empty((0, 3)), *(positions for positions, _ in meshes)]),
        np.concatenate(
            [
                np.empty((0, 3), np.int32),
                *(each + start for (_, each), start in zip(meshes, starts, strict=False)),
            ]
        ),
    )


def _copies(positions: Floats, triangles: Ints, matrices: Floats) -> tuple[Floats, Ints]:
    """A mesh at each of its placements, in world space; mirrored ones keep their outside."""
    placed = positions @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
    mirrored = np.linalg.det(matrices)[:, None, None] < 0
    offsets = np.arange(len(matrices))[:, None, None] * len(positions)
    return placed.reshape(-1, 3), (np.where(mirrored, triangles[:, ::-1], triangles) + offsets).reshape(-1, 3)
