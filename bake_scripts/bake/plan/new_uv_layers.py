"""Making a UV layer for the texture sets that lack a fit one, on the artist's mesh where that works."""

from collections import Counter
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ...blender.data.arrays import (
    read,
    read_corner_vertices,
    read_material_slots,
    read_positions,
    read_triangles,
)
from ...blender.data.scratch import Scratch
from ...blender.data.stored_maps import is_linked, stored_maps
from ...blender.scene.snapshot import private_copy, take_snapshots
from ...blender.scene.targets import Target, make_target
from ...core.common.vectors import Bools, Floats
from ...core.uv.segmentation import FaceSet, join
from ...core.uv.unwrap import Unwrapped, unwrap
from ..settings import Size
from .own_uv_layers import MAX_UV_LAYERS, has_room, put_layer
from .texture_sets import Member, TextureSet, judge_layer

# These add faces, but carry the UVs over to them without stacking any.
_REFINERS = ("SUBSURF", "MULTIRES", "BEVEL", "TRIANGULATE", "EDGE_SPLIT", "MASK", "WELD", "DECIMATE")
_REPEATERS = ("ARRAY", "MIRROR", "SOLIDIFY", "SCREW", "SKIN", "REMESH", "WIREFRAME", "BOOLEAN", "OCEAN")


@dataclass
class NewLayers:
    copies: dict[Target, str]
    """The targets that need a baked mesh, and why. Modifiers that spoil the new layer are one reason."""
    uvs: dict[Target, Floats] = field(default_factory=dict)
    """(face corners, 2), of the artist's mesh or else of the evaluated one."""
    meshes: dict[Target, bpy.types.Mesh] = field(default_factory=dict)
    """Evaluated, with the layer."""
    warnings: list[str] = field(default_factory=list)


def reasons_for_copies(sets: list[TextureSet]) -> dict[Target, str]:
    """The targets whose own mesh cannot take a new layer, and why."""
    unfit = [each for each in sets if each.fault]
    targets = {member.target: each.layer for each in unfit for member in each.members}
    sharing = {member.target for each in unfit if len(each.members) > 1 for member in each.members}
    users = Counter(target.obj.data for target in targets)
    in_use = _layers_in_use(sets, {target.obj for target in targets})
    reasons = {}
    for target, layer in targets.items():
        mesh = target.obj.data
        if reason := why_unwritable(target):
            reasons[target] = reason
        elif (mesh, layer) in in_use or (target in sharing and users[mesh] > 1):
            reasons[target] = "other objects use its mesh"
        elif not has_room(target.data, layer):
            reasons[target] = f"its {MAX_UV_LAYERS} UV layers are all taken"
        elif not target.keeps_faces and not _only_refines(target):
            reasons[target] = "its modifiers add faces"
    return reasons


def why_unwritable(target: Target) -> str:
    if is_linked(target.obj) or (target.obj.data and is_linked(target.obj.data)):
        return "it is linked from a library"
    return "" if target.obj.type == "MESH" else "it is not a mesh"


def _only_refines(target: Target) -> bool:
    kinds = {modifier.type for modifier in target.obj.modifiers if modifier.show_render}
    return bool(target.data.polygons and kinds.intersection(_REFINERS) and not kinds.intersection(_REPEATERS))


def _layers_in_use(sets: list[TextureSet], rebaked: set[bpy.types.Object]) -> set[tuple[bpy.types.Mesh, str]]:
    """The layers that other objects' maps lie on."""
    in_use = {(m.target.obj.data, each.layer) for each in sets if not each.fault for m in each.members}
    shared = {obj.data for obj in rebaked if obj.data and obj.data.users > 1}
    for obj in bpy.data.objects if shared else ():
        if obj.data in shared and obj not in rebaked:
            in_use |= {(obj.data, each.record.uv_layer) for each in stored_maps(obj) if not each.baked_mesh}
    return in_use


def make_layers(sets: list[TextureSet], copies: dict[Target, str], size: Size, scratch: Scratch) -> NewLayers:
    unfit = [each for each in sets if each.fault]
    if not unfit:
        return NewLayers(copies)
    name = unfit[0].layer
    while True:
        layers = _lay_out(unfit, copies, size)
        refined = {t: uvs for t, uvs in layers.uvs.items() if not t.keeps_faces and t not in copies}
        layers.meshes = _through_modifiers(refined, name, scratch) if refined else {}
        members = [member for each in unfit for member in each.members if member.target in refined]
        spoilt = [m.target for m in members if _is_spoilt(m, layers.meshes[m.target], name)]
        if not spoilt:
            break
        copies = copies | dict.fromkeys(spoilt, "its modifiers add faces")
    for target, uvs in layers.uvs.items():
        if target not in refined:
            layers.meshes[target] = scratch.add(target.mesh.copy())
            put_layer(layers.meshes[target], name, uvs)
    return layers


def _lay_out(sets: list[TextureSet], copies: dict[Target, str], size: Size) -> NewLayers:
    layers = NewLayers(copies)
    by_mesh: dict[object, Floats] = {}
    done = set()
    for each in sets:
        sources = []
        for member in each.members:
            target = member.target
            mesh = target.mesh if target.keeps_faces or target in copies else target.data
            host = target if target in copies else target.obj.data  # linked duplicates get one layout
            layers.uvs[target] = by_mesh.setdefault(host, np.zeros((len(mesh.loops), 2), np.float32))
            if (host, member.slots) not in done:
                done.add((host, member.slots))
                sources.append((member, mesh))
        if sources and (unwrapped := _unwrap_together(sources, layers.uvs, size)).cramped:
            layers.warnings.append(
                f'"{each.name}": {size} px is too small for its {unwrapped.islands:,} UV islands, '
                "so they bleed into each other. Use a larger size."
            )
    return layers


def _unwrap_together(
    sources: list[tuple[Member, bpy.types.Mesh]], uvs: dict[Target, Floats], size: Size
) -> Unwrapped:
    masks, face_sets = zip(*(_read_face_set(member, mesh) for member, mesh in sources), strict=True)
    unwrapped = unwrap(join(face_sets), *size)
    pieces = np.split(unwrapped.uvs, np.cumsum([len(each.points) for each in face_sets[:-1]], dtype=int))
    for (member, _), mask, piece in zip(sources, masks, pieces, strict=True):
        uvs[member.target][mask] = piece
    return unwrapped


def _read_face_set(member: Member, mesh: bpy.types.Mesh) -> tuple[Bools, FaceSet]:
    """The member's corner mask and faces, scaled but not rotated, so that turning it changes no UVs."""
    corners = (member.target.triangles if mesh == member.target.mesh else read_triangles(mesh))[1]
    if member.slots is not None:
        corners = corners[np.isin(read_material_slots(mesh), member.slots)]
    mask, starts = np.zeros((2, len(mesh.loops)), bool)
    mask[corners] = True
    starts[read(mesh.polygons, "loop_start", dtype=np.int32)] = True
    scale = np.linalg.norm(member.target.matrix[:3, :3], axis=0)
    points = read_positions(mesh)[read_corner_vertices(mesh)[mask]] * scale
    return mask, FaceSet(points, np.cumsum(starts[mask]) - 1, (np.cumsum(mask) - 1)[corners])


def _through_modifiers(
    uvs: dict[Target, Floats], layer: str, scratch: Scratch
) -> dict[Target, bpy.types.Mesh]:
    with Scratch() as private:
        substitutes = {target.obj: private_copy(target.obj, private) for target in uvs}
        for target in uvs:
            put_layer(substitutes[target.obj].data, layer, uvs[target])
        snapshots = take_snapshots(list(substitutes), scratch, substitutes)
    return {
        target: (make_target(target.obj, snapshots[target.obj], scratch) or target).mesh for target in uvs
    }


def _is_spoilt(member: Member, mesh: bpy.types.Mesh, layer: str) -> bool:
    if layer not in mesh.uv_layers:
        return True
    verdict = judge_layer([Member(replace(member.target, mesh=mesh), member.slots)], layer)
    return bool(verdict.fault) and not verdict.only_small
