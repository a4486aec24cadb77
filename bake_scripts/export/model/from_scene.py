"""Reading the objects to export. This puts the rigs at rest, so it runs on a copy of the file."""

from collections import Counter
from collections.abc import Sequence

import bpy
import numpy as np

from ...blender.data.arrays import render_layer
from ...blender.data.scratch import Scratch
from ...blender.data.stored_maps import StoredMap, stored_maps
from ...blender.materials.pbr import PbrMaterial, read_pbr
from ...blender.scene.snapshot import Snapshot, take_snapshots
from ...blender.scene.targets import make_target
from ...core.common.errors import DiraoError
from ...core.common.safe_files import UniqueNames
from ...core.common.vectors import Floats, Ints
from ...core.uv.udim import tiles_of, udim_numbers
from .engine_mesh import add_box_layer, engine_mesh
from .exported_model import ExportedModel, ExportedObject, MapTile, MaterialVariant

MAP_CHANNELS = 2
NO_FACES = "There is nothing to export: none of the objects has faces."


def read_model(
    objects: Sequence[bpy.types.Object],
    warnings: list[str],
    space: str = "tangent",
    textures_only: bool = False,
    map_first: bool = False,
) -> ExportedModel:
    """`map_first` puts the map's UV layer in the first channel, where the model's own usually stays."""
    items = _read_objects(objects, textures_only, warnings)
    materials = {material for item in items for material in _materials(item)}
    pbr_of = {material: read_pbr(material) for material in materials}
    bound = {
        each.image or item for item in items for each in item.maps if item.skinned or each.record.repeats
    }
    if bound and space != "tangent":
        warnings.append("Skinned meshes and reliefs stay in tangent space: object space cannot bend or tile.")
    for item in items:
        _arrange_layers(item, pbr_of, map_first, warnings)
        _divide(
            item, pbr_of, "tangent" if any((each.image or item) in bound for each in item.maps) else space
        )
    return ExportedModel(items, pbr_of, _name_variants(items))


def _read_objects(
    objects: Sequence[bpy.types.Object], textures_only: bool, warnings: list[str]
) -> list[ExportedObject]:
    if not objects:
        raise DiraoError(NO_FACES)
    maps = {obj: _chosen_maps(obj, textures_only) for obj in objects}
    holders = {obj: next((each.baked_copy for each in maps[obj] if each.baked_copy), obj) for obj in objects}
    scratch = Scratch()
    rest = posed = take_snapshots(list(holders.values()), scratch)
    if skeletons := [each for each in bpy.data.armatures if each.pose_position == "POSE"]:
        for skeleton in skeletons:
            skeleton.pose_position = "REST"
        rest = take_snapshots(list(holders.values()), scratch)
    items = []
    for obj, holder in holders.items():
        at_rest, in_pose = (make_target(holder, each[holder], scratch) for each in (rest, posed))
        if at_rest and in_pose:
            items.append(ExportedObject(obj.name, obj, maps[obj], at_rest, in_pose))
            _require_baked_layers(items[-1])
            warnings += _left_out(obj.name, rest[holder])
    if not items:
        raise DiraoError(NO_FACES)
    return items


def _chosen_maps(obj: bpy.types.Object, textures_only: bool) -> list[StoredMap]:
    """Those of the latest bake that the engine can read."""
    maps = stored_maps(obj)
    readable = [each for each in maps if each.image or not textures_only]
    if maps and not readable:
        raise DiraoError(f'"{obj.name}" is baked to its vertices, but this export needs a texture. Bake one.')
    return [each for each in readable if each.record.target == readable[0].record.target]


def _left_out(name: str, snapshot: Snapshot) -> list[str]:
    if len({shown.instanced for shown in snapshot.shown}) > 1:
        return [f'"{name}": its instances were left out. Make them real, or realize them, to export them.']
    return []


def _require_baked_layers(item: ExportedObject) -> None:
    mesh = item.rest.mesh
    for each in item.maps:
        kind, name = (
            ("UV layer", each.record.uv_layer) if each.image else ("attribute", each.record.attribute)
        )
        if name not in (mesh.uv_layers if each.image else mesh.color_attributes):
            raise DiraoError(f'"{item.name}" no longer has the {kind} "{name}" of its bake. Bake it again.')


def _materials(item: ExportedObject) -> list[bpy.types.Material | None]:
    return list(item.rest.mesh.materials) or [None]


def _arrange_layers(
    item: ExportedObject,
    pbr_of: dict[bpy.types.Material | None, PbrMaterial],
    map_first: bool,
    warnings: list[str],
) -> None:
    source = item.rest.mesh
    used = [pbr_of[_materials(item)[slot]] for slot in np.unique(item.rest.slots)]
    bumps = [item.layer_of(pbr.normal.texture) for pbr in used if pbr.normal.texture and source.uv_layers]
    own = [
        *bumps,
        *(item.layer_of(texture) for pbr in used for texture in pbr.textures),
        render_layer(source),
    ]
    baked = [each.record.uv_layer for each in item.maps if each.image]
    first = [layer for layer in dict.fromkeys([*baked, *own] if map_first else [own[0], *baked]) if layer]
    if any(first.index(layer) >= (1 if map_first else MAP_CHANNELS) for layer in baked):
        raise DiraoError(f'"{item.name}": its maps use different UV layers. Bake it again in one go.')

    holder, keys = item.rest.obj, getattr(item.obj.data, "shape_keys", None)
    unmodified = all(each.type == "ARMATURE" for each in holder.modifiers if each.show_render)
    if holder.type == "MESH" and holder.data.shape_keys and unmodified:
        source = holder.data
    elif keys and len(keys.key_blocks) > 1:
        warnings.append(f'"{item.name}": its shape keys were left out, because its modifiers were applied.')
    item.mesh = engine_mesh(source, first)
    # The model's own layer is no fit for tangents unless a normal map says so: it may be a palette.
    layers = baked if map_first else [*bumps, *baked]
    item.tangent_layer = layers[0] if layers else add_box_layer(item.mesh)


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
            channel = item.mesh.uv_layers.find(layer) if map_tile else None
            variant = MaterialVariant(
                material, map_tile, channel, item.vertex_map is not None, texture_tile, space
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
