"""Toon outlines: shells that face the mesh within them. Culled from outside, they block nothing."""

from dataclasses import replace

import bmesh
import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.common.vectors import Floats, bounding_box, dot, length, transform_points, unit
from ..data.arrays import read_material_slots, read_positions, read_triangles
from ..data.scratch import Scratch
from .occluder import Occluder

MOST_GAP = 0.05
"""Between a shell and its mesh, as a share of the shell's diagonal. A room's furniture is farther off."""
SAMPLES, LEAST_SHARE = 128, 0.7


def find_outlines(occluders: list[Occluder]) -> dict[bpy.types.Mesh, list[int]]:
    """The material slots of each mesh that are one."""
    found = {}
    for occluder in occluders:
        culled = [
            slot for slot, each in enumerate(occluder.mesh.materials) if each and each.use_backface_culling
        ]
        if slots := [slot for slot in culled if _is_outline(occluder, slot, occluders)]:
            found[occluder.mesh] = slots
    return found


def without_outlines(
    occluders: list[Occluder], outlines: dict[bpy.types.Mesh, list[int]], scratch: Scratch
) -> list[Occluder]:
    kept = (
        replace(each, mesh=_without_slots(each.mesh, outlines[each.mesh], scratch))
        if each.mesh in outlines
        else each
        for each in occluders
    )
    return [each for each in kept if each.mesh.polygons]


def _is_outline(occluder: Occluder, slot: int, occluders: list[Occluder]) -> bool:
    mesh, matrix = occluder.mesh, occluder.matrices[0]
    shell = read_positions(mesh)[read_triangles(mesh)[0][read_material_slots(mesh) == slot]]
    if not len(shell):
        return False
    normals = np.cross(shell[:, 1] - shell[:, 0], shell[:, 2] - shell[:, 0])
    outwards = dot(shell[:, 0] - shell[:, 0].mean(axis=0), normals)
    if outwards.sum() >= -0.25 * np.abs(outwards).sum():  # it does not face inwards on the whole
        return False
    totals = np.cumsum(length(normals))
    chosen = np.searchsorted(totals, (np.arange(SAMPLES) + 0.5) / SAMPLES * totals[-1])
    box = bounding_box(shell.reshape(-1, 3))
    reach = MOST_GAP * float(length(box[1] - box[0]))
    inner = _triangles_within(box + np.array([[-reach], [reach]]), np.linalg.pinv(matrix), occluders)
    tree = BVHTree.FromPolygons(
        inner.reshape(-1, 3).tolist(), np.arange(inner.size // 3).reshape(-1, 3).tolist()
    )
    facing = 0
    for start, direction in zip(shell[chosen].mean(axis=1), unit(normals[chosen]), strict=True):
        normal = tree.ray_cast(start + direction * reach * 1e-3, direction, reach)[1]
        facing += normal is not None and normal.dot(direction) < -0.5
    return facing >= LEAST_SHARE * SAMPLES


def _triangles_within(box: Floats, to_box: Floats, occluders: list[Occluder]) -> Floats:
    """(n, 3, 3) in the box's space, of the meshes that lie mostly in it."""
    found: list[Floats] = [np.empty((0, 3, 3))]
    for occluder in occluders:
        matrices = to_box @ occluder.matrices
        matrix = matrices[length(matrices[:, :3, 3]).argmin()]
        points = transform_points(read_positions(occluder.mesh), matrix)
        if ((points >= box[0]) & (points <= box[1])).all(axis=1).mean() > 0.5:
            found.append(points[read_triangles(occluder.mesh)[0]])
    return np.concatenate(found)


def _without_slots(mesh: bpy.types.Mesh, slots: list[int], scratch: Scratch) -> bpy.types.Mesh:
    copy, editable = scratch.add(mesh.copy()), bmesh.new()
    editable.from_mesh(copy)
    bmesh.ops.delete(
        editable, geom=[face for face in editable.faces if face.material_index in slots], context="FACES"
    )
    editable.to_mesh(copy)
    editable.free()
    return copy
