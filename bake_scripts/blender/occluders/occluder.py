"""What every kind of occluder becomes: a mesh and its placements."""

from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from ...core.common.vectors import Floats, Ints
from ...core.sampling.thin_occluders import ThinOccluders
from ..data.arrays import read_positions, read_triangles
from ..materials.opacity_and_normals import is_only_a_volume, may_be_cut_out

MAX_MERGED_COPIES = 500_000
"""The triangles that repeats of one mesh may add before instancing it is the cheaper way."""


@dataclass(frozen=True, eq=False)
class Occluder:
    name: str
    mesh: bpy.types.Mesh
    """A private copy of the rendered geometry, whose slots hold the materials that a render uses."""
    matrices: Floats
    """(placements, 4, 4) float64, from object to world space."""


@dataclass(frozen=True, eq=False)
class MergedOccluders:
    positions: Floats
    """(vertices, 3) in world space."""
    triangles: Ints
    separate: list[Occluder]
    """Those that are left out of the triangles, because they let rays through or are heavily instanced."""

    @cached_property
    def thin(self) -> ThinOccluders:
        return ThinOccluders(self.positions, self.triangles)


@dataclass(frozen=True, eq=False)
class OccluderSet:
    members: list[Occluder]
    cutouts: bool = True
    """Whether materials block by their alpha."""
    ignore_backfaces: bool = False

    @cached_property
    def merged(self) -> MergedOccluders:
        """The opaque ones as one mesh, because Cycles pays for every object at every bake."""
        positions: list[Floats] = [np.empty((0, 3))]
        triangles: list[Ints] = [np.empty((0, 3), np.int32)]
        count, separate = 0, []
        for occluder in self.members:
            vertices = read_triangles(occluder.mesh)[0]
            repeats = (len(occluder.matrices) - 1) * len(vertices)
            if repeats > MAX_MERGED_COPIES or not all(map(self.is_opaque, occluder.mesh.materials)):
                separate.append(occluder)
                continue
            placed = _copies(read_positions(occluder.mesh), vertices, occluder.matrices)
            positions.append(placed[0])
            triangles.append(placed[1] + count)
            count += len(placed[0])
        return MergedOccluders(np.concatenate(positions), np.concatenate(triangles), separate)

    @cached_property
    def all_solid(self) -> bool:
        """Whether every surface stops every ray."""
        materials = {material for each in self.merged.separate for material in each.mesh.materials}
        return not self.ignore_backfaces and all(map(self.is_opaque, materials))

    def is_opaque(self, material: bpy.types.Material | None) -> bool:
        return not (is_only_a_volume(material) or (self.cutouts and may_be_cut_out(material)))


def _copies(positions: Floats, triangles: Ints, matrices: Floats) -> tuple[Floats, Ints]:
    """A mesh at each of its placements, in world space; mirrored ones keep their outside."""
    placed = positions @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
    mirrored = np.linalg.det(matrices)[:, None, None] < 0
    offsets = np.arange(len(matrices))[:, None, None] * len(positions)
    return placed.reshape(-1, 3), (np.where(mirrored, triangles[:, ::-1], triangles) + offsets).reshape(-1, 3)
