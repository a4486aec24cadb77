"""Reading the objects to export, as they are now."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np

from ...bake.results.mesh_holders import copy_bake
from ...blender.data.scratch import Scratch
from ...blender.data.stored_maps import StoredMap, stored_maps
from ...blender.materials.pbr import PbrMaterial, read_pbr
from ...blender.scene.rigs import at_rest
from ...blender.scene.snapshot import take_snapshots
from ...blender.scene.targets import Target, make_target
from ...core.common.errors import DiraoError
from ...core.common.safe_files import UniqueNames
from ...core.common.vectors import Floats, Ints
from ...core.uv.udim import tiles_of, udim_numbers
from ..materials.stand_ins import MaterialRules, add_stand_ins
from ..report import ExportReport
from .channels import assign_channels
from .exported_model import ExportedModel, ExportedObject, MapTile, MaterialVariant
from .instances import realize_instances

NO_FACES = "There is nothing to export: none of the objects has faces."


class ModelRules(NamedTuple):
    """What an engine asks of a model."""

    space: str = "tangent"
    textures_only: bool = False
    map_first: bool = False
    spare_lightmap: bool = False
    materials: MaterialRules | None = None
    """None to leave them as they are."""


def read_model(objects: Sequence[bpy.types.Object], rules: ModelRules, report: ExportReport) -> ExportedModel:
    items = _read_objects(objects, rules.textures_only, report.warnings)
    materials = {material for item in items for material in _materials(item)}
    pbr_of = {material: read_pbr(material) for material in materials}
    bound = {
        each.image or item for item in items for each in item.maps if item.skinned or each.record.repeats
    }
    if bound and rules.space != "tangent":
        report.warnings.append(
            "Skinned meshes and reliefs stay in tangent space: object space cannot bend or tile."
        )
    for item in items:
        _divide(
            item,
            pbr_of,
            "tangent" if any((each.image or item) in bound for each in item.maps) else rules.space,
        )
    if rules.materials:
        add_stand_ins(items, rules.materials, report)
    for item in items:
        assign_channels(item, rules.map_first, rules.spare_lightmap, report.warnings)
    return ExportedModel(items, _name_variants(items))


def _read_objects(
    objects: Sequence[bpy.types.Object], textures_only: bool, warnings: list[str]
) -> list[ExportedObject]:
    scratch = Scratch()
    rest = posed = take_snapshots(objects, scratch)
    with at_rest() as was_posed:
        if was_posed:
            rest = take_snapshots(objects, scratch)
    items = []
    for obj in objects:
        resting, in_pose = (make_target(obj, each[obj], scratch) for each in (rest, posed))
        if resting and in_pose:
            maps = _chosen_maps(obj, textures_only)
            states = {
                each: _with_baked_layers(each, maps, warnings) for each in dict.fromkeys([resting, in_pose])
            }
            items.append(ExportedObject(obj.name, obj, maps, states[resting], states[in_pose]))
    if not items:
        raise DiraoError(NO_FACES)
    return items + [each for item in items for each in realize_instances(item, rest[item.obj], warnings)]


def _chosen_maps(obj: bpy.types.Object, textures_only: bool) -> list[StoredMap]:
    """Those of the latest bake that the engine can read."""
    maps = stored_maps(obj)
    readable = [each for each in maps if each.image or not textures_only]
    if maps and not readable:
        raise DiraoError(f'"{obj.name}" is baked to its vertices, but this export needs a texture. Bake one.')
    return [each for each in readable if each.record.target == readable[0].record.target]


def _with_baked_layers(target: Target, maps: list[StoredMap], warnings: list[str]) -> Target:
    """A baked mesh gives only the bake's own layer. All else comes from the object as it is now."""
    name, mesh = target.obj.name, target.mesh.copy() if any(each.baked_mesh for each in maps) else target.mesh
    layers = mesh.uv_layers.keys()
    for each in maps:
        if each.baked_mesh and not copy_bake(each, mesh):
            raise DiraoError(f'"{name}" has other faces than when it was baked. Bake it again.')
        kind, wanted = (
            ("UV layer", each.record.uv_layer) if each.image else ("attribute", each.record.attribute)
        )
        if wanted not in (mesh.uv_layers if each.image else mesh.color_attributes):
            raise DiraoError(f'"{name}" no longer has the {kind} "{wanted}" of its bake. Bake it again.')
    for lost in [layer for layer in layers if layer not in mesh.uv_layers]:
        warnings.append(f'"{name}" has no free UV channel, so the map took that of "{lost}".')
    return replace(target, mesh=mesh)


def _materials(item: ExportedObject) -> list[bpy.types.Material | None]:
    return list(item.rest.mesh.materials) or [None]


def _divide(item: ExportedObject, pbr_of: dict[bpy.types.Material | None, PbrMaterial], space: str) -> None:
    """Sort the triangles by material, map and tile."""
    item.slots = np.zeros(len(item.rest.slots), np.int32)
    for slot in np.unique(item.rest.slots):
        material, chosen = _materials(item)[slot], np.flatnonzero(item.rest.slots == slot)
        stored = next((each for each in item.maps if each.image and slot in (each.slots or [slot])), None)
        image, layer = (stored.image, stored.record.uv_layer) if stored else (None, "")
        tiled = next((each for each in pbr_of[material].textures if each.image.source == "TILED"), None)
        tiles = np.zeros((2, len(chosen)), int)
        if image and image.source == "TILED":
            tiles[0] = _tiles(item.uvs(layer)[chosen])
        if tiled and item.rest.mesh.uv_layers:
            tiles[1] = _tiles(item.uvs(item.layer_of(tiled))[chosen])
        for tile, texture_tile in sorted(set(zip(*tiles.tolist(), strict=True))):
            map_tile = MapTile(image, tile) if image and (not tile or image.tiles.get(tile)) else None
            variant = MaterialVariant(
                material, pbr_of[material], map_tile, item.vertex_map is not None, texture_tile, space
            )
            if variant not in item.variants:
                item.variants.append(variant)
            in_tile = (tiles[0] == tile) & (tiles[1] == texture_tile)
            item.slots[chosen[in_tile]] = item.variants.index(variant)


def _tiles(uvs: Floats) -> Ints:
    return udim_numbers(tiles_of(uvs))


def _name_variants(items: Sequence[ExportedObject]) -> dict[MaterialVariant, str]:
    users = {variant: item for item in reversed(items) for variant in item.variants}
    versions = Counter(variant.material for variant in users)
    names, result = UniqueNames(), {}
    for variant in dict.fromkeys(variant for item in items for variant in item.variants):
        owner = variant.map_tile.name if variant.map_tile else users[variant].name
        name = variant.material.name if variant.material else owner
        result[variant] = names.claim(
            f"{name}_{owner}" if variant.material and versions[variant.material] > 1 else name
        )
    return result
