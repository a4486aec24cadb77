"""The objects being baked, each with the one mesh that receives its map."""

from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from ...core.common.vectors import Floats, Ints, length, transform_points
from ..data.arrays import (
    have_same_faces,
    read_material_slots,
    read_positions,
    read_triangles,
)
from ..data.scratch import Scratch
from .instances import join_instances
from .object_names import non_occluders
from .snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Target:
    obj: bpy.types.Object
    mesh: bpy.types.Mesh
    """Private and evaluated, and perhaps shared with linked duplicates."""
    matrix: Floats
    data: bpy.types.ID
    """The object's own data, or in Edit Mode an up-to-date copy of it. An empty has none."""

    @cached_property
    def triangles(self) -> tuple[Ints, Ints]:
        """Vertex and face-corner indices, each (triangles, 3)."""
        return read_triangles(self.mesh)

    @cached_property
    def slots(self) -> Ints:
        """The material slot of each triangle."""
        return read_material_slots(self.mesh)

    @cached_property
    def points(self) -> Floats:
        """(vertices, 3) in world space."""
        return transform_points(read_positions(self.mesh), self.matrix)

    @cached_property
    def areas(self) -> Floats:
        """Of each triangle, in world space."""
        a, b, c = (self.points[column] for column in self.triangles[0].T)
        return length(np.cross(b - a, c - a)) / 2

    @cached_property
    def keeps_faces(self) -> bool:
        """Whether the render shows the artist's own faces, corner for corner."""
        return self.obj.type == "MESH" and have_same_faces(self.mesh, self.data)

    @property
    def deforms(self) -> bool:
        return (
            has_shape_keys(self.obj)
            or (self.obj.parent is not None and self.obj.parent_type == "ARMATURE")
            or any(each.type in _DEFORMERS and each.show_render for each in self.obj.modifiers)
        )


_DEFORMERS = (
    "ARMATURE",
    "CLOTH",
    "HOOK",
    "MESH_CACHE",
    "MESH_DEFORM",
    "MESH_SEQUENCE_CACHE",
    "SOFT_BODY",
    "SURFACE_DEFORM",
    "WAVE",
)


def has_shape_keys(obj: bpy.types.Object) -> bool:
    keys = getattr(obj.data, "shape_keys", None)
    return keys is not None and len(keys.key_blocks) > 1


def make_target(obj: bpy.types.Object, snapshot: Snapshot, scratch: Scratch) -> Target | None:
    """Its own faces or, if it has none, its instances joined, less colliders and coarser LODs.

    None for an object that shows neither.
    """
    unseen = non_occluders({each.name for each in snapshot.shown}, level=0)
    instances = [each for each in snapshot.shown if each.name not in unseen] or snapshot.shown
    shown = [each for each in snapshot.shown if not each.instanced] or instances
    if not shown:
        return None
    mesh, matrices = shown[0].mesh, shown[0].matrices
    if len(shown) > 1 or len(matrices) > 1 or not np.allclose(matrices[0], snapshot.matrix):
        mesh = scratch.add(join_instances(obj.name, shown, snapshot.matrix))
    editing = obj.type == "MESH" and obj.data.is_editmode
    return Target(
        obj, mesh, _with_depth(snapshot.matrix, mesh), scratch.add(obj.data.copy()) if editing else obj.data
    )


def _with_depth(matrix: Floats, mesh: bpy.types.Mesh) -> Floats:
    """A flat mesh that is scaled to nothing across itself looks the same, but has no normals."""
    outputs, scales, inputs = np.linalg.svd(matrix[:3, :3])
    if scales[2] > 1e-9 * scales[0] or not scales[1]:
        return matrix
    positions = read_positions(mesh)
    heights = positions @ inputs[2]
    if np.ptp(heights) > 1e-6 * np.ptp(positions):
        return matrix
    across = outputs[:, 2] * scales[1] * np.sign(np.linalg.det(outputs @ inputs))
    deep = matrix.copy()
    deep[:3] += np.outer(across, [*inputs[2], -heights[0]])
    return deep
