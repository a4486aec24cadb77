"""Making a UV layer for the texture sets that lack a fit one, on the artist's mesh where that works."""

from collections import Counter
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ..maps.vectors import Floats
from ..settings import Size
from .arrays import read, read_corner_vertices, read_material_slots, read_positions, read_triangles, write_uvs
from .scratch import Scratch
from .snapshot import make_double, take_snapshots
from .stored import is_linked, stored_maps
from .targets import Target, make_target
from .texture_sets import NEW_LAYER, Member, TextureSet, judge_layer
from .uvs.charts import Surface
from .uvs.unwrap import Unwrapped, unwrap

MAX_UV_LAYERS = 8
# These add faces, but carry the UVs over to them without stacking any.
_REFINERS = ("SUBSURF", "MULTIRES", "BEVEL", "TRIANGULATE", "EDGE_SPLIT", "MASK", "WELD", "DECIMATE")
_REPEATERS = ("ARRAY", "MIRROR", "SOLIDIFY", "SCREW", "SKIN", "REMESH", "WIREFRAME", "BOOLEAN", "OCEAN")


@dataclass
class NewLayers:
    uvs: dict[Target, Floats] = field(default_factory=dict)
    """(face corners, 2), of the artist's mesh or else of the evaluated one."""
    meshes: dict[Target, bpy.types.Mesh] = field(default_factory=dict)
    """Evaluated, with the layer."""
    warnings: list[str] = field(default_factory=list)


def spread_faults(sets: list[TextureSet]) -> list[TextureSet]:
    """A layer is made for whole objects, so sets that share an object get a new one together."""
    while True:
        unfit = {member.target for each in sets if each.fault for member in each.members}
        joining = {each for each in sets if not each.fault and any(m.target in unfit for m in each.members)}
        if not joining:
            return sets
        fault = "it shares an object with a map that needs a new layer"
        sets = [
            TextureSet(each.name, each.members, fault=fault) if each in joining else each for each in sets
        ]


def reasons_for_copies(sets: list[TextureSet]) -> dict[Target, str]:
    """The targets whose own mesh cannot take a new layer, and why."""
    unfit = [each for each in sets if each.fault]
    targets = dict.fromkeys(member.target for each in unfit for member in each.members)
    sharing = {member.target for each in unfit if len(each.members) > 1 for member in each.members}
    users = Counter(target.obj.data for target in targets)
    in_use = _meshes_whose_layer_is_in_use(sets, {target.obj for target in targets})
    reasons = {}
    for target in targets:
        mesh = target.obj.data
        if reason := why_unwritable(target):
            reasons[target] = reason
        elif mesh in in_use or (target in sharing and users[mesh] > 1):
            reasons[target] = "other objects use its mesh"
        elif len(mesh.uv_layers) >= MAX_UV_LAYERS and NEW_LAYER not in mesh.uv_layers:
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


def _meshes_whose_layer_is_in_use(
    sets: list[TextureSet], rebaked: set[bpy.types.Object]
) -> set[bpy.types.Mesh]:
    in_use = {member.target.obj.data for each in sets if each.layer == NEW_LAYER for member in each.members}
    shared = {obj.data for obj in rebaked if obj.data and obj.data.users > 1}
    for obj in bpy.data.objects if shared else ():
        if obj.data in shared and obj not in rebaked:
            maps = stored_maps(obj)
            if any(each.record.uv_layer == NEW_LAYER and not each.baked_copy for each in maps):
                in_use.add(obj.data)
    return in_use


def make_layers(sets: list[TextureSet], copies: dict[Target, str], size: Size, scratch: Scratch) -> NewLayers:
    """Adds to `copies` the targets whose modifiers turn out to spoil a layer on their own mesh."""
    while True:
        layers = _lay_out(sets, copies, size)
        refined = [target for target in layers.uvs if not target.keeps_faces and target not in copies]
        layers.meshes.update(_through_modifiers(refined, layers.uvs, scratch))
        for target, uvs in layers.uvs.items():
            if target not in layers.meshes:
                layers.meshes[target] = scratch.add(target.mesh.copy())
                put_layer(layers.meshes[target], uvs)
        spoilt = [
            m.target for each in sets for m in each.members if m.target in refined and _is_spoilt(m, layers)
        ]
        if not spoilt:
            return layers
        copies.update(dict.fromkeys(spoilt, "its modifiers add faces"))


def put_layer(mesh: bpy.types.Mesh, uvs: Floats) -> None:
    """Write the new layer. A full mesh, which must be our own copy, gives up its last spare layer."""
    layers = mesh.uv_layers
    if len(layers) >= MAX_UV_LAYERS and NEW_LAYER not in layers:
        layers.remove([layer for layer in layers if not layer.active_render][-1])
    write_uvs(mesh, NEW_LAYER, uvs)


def _lay_out(sets: list[TextureSet], copies: dict[Target, str], size: Size) -> NewLayers:
    layers = NewLayers()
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
    columns, masks, first = [], [], 0
    for number, (member, mesh) in enumerate(sources):
        corners = read_triangles(mesh)[1]
        if member.slots is not None:
            corners = corners[np.isin(read_material_slots(mesh), member.slots)]
        mask = np.zeros(len(mesh.loops), bool)
        mask[corners] = True
        starts = np.zeros(len(mask), bool)
        starts[read(mesh.polygons, "loop_start", dtype=np.int32)] = True
        # Scaled but not turned, so that charts follow the object's own axes.
        points = read_positions(mesh)[read_corner_vertices(mesh)[mask]] * np.linalg.norm(
            member.target.matrix[:3, :3], axis=0
        )
        columns.append(
            (points, starts[mask], (np.cumsum(mask) - 1 + first)[corners], np.full(len(points), number))
        )
        masks.append((member.target, mask, slice(first, first + len(points))))
        first += len(points)
    points, starts, triangles, objects = map(np.concatenate, zip(*columns, strict=True))
    unwrapped = unwrap(Surface(points, np.cumsum(starts) - 1, triangles, objects), *size)
    for target, mask, span in masks:
        uvs[target][mask] = unwrapped.uvs[span]
    return unwrapped


def _through_modifiers(
    targets: list[Target], uvs: dict[Target, Floats], scratch: Scratch
) -> dict[Target, bpy.types.Mesh]:
    if not targets:
        return {}
    with Scratch() as private:
        doubles = {target.obj: make_double(target.obj, private) for target in targets}
        for target in targets:
            put_layer(doubles[target.obj].data, uvs[target])
        snapshots = take_snapshots(list(doubles), scratch, doubles)
    again = {target: make_target(target.obj, snapshots[target.obj], scratch) for target in targets}
    return {target: (again[target] or target).mesh for target in targets}


def _is_spoilt(member: Member, layers: NewLayers) -> bool:
    mesh = layers.meshes[member.target]
    if NEW_LAYER not in mesh.uv_layers:
        return True
    verdict = judge_layer([Member(replace(member.target, mesh=mesh), member.slots)], NEW_LAYER)
    return bool(verdict.fault) and not verdict.fault.startswith("uses only")
