"""Reading the objects to export. This puts the rigs at rest, so it runs on a copy of the file."""

from collections import Counter
from collections.abc import Sequence

import bpy
import numpy as np

from ..errors import DiraoError
from ..files import UniqueNames
from ..maps.vectors import Floats, Ints
from ..scene.arrays import render_layer
from ..scene.looks import Look, read_look
from ..scene.scratch import Scratch
from ..scene.snapshot import Snapshot, take_snapshots
from ..scene.stored import StoredMap, stored_maps
from ..scene.targets import make_target
from ..scene.uvs.fitness import tiles_of, udim_numbers
from .meshes import add_box_layer, engine_mesh
from .model import Finish, Model, Piece, Sheet

MAP_CHANNELS = 2
NO_FACES = "There is nothing to export: none of the objects has faces."


def read_model(
    objects: Sequence[bpy.types.Object],
    warnings: list[str],
    space: str = "tangent",
    textures_only: bool = False,
    map_first: bool = False,
) -> Model:
    """`map_first` puts the map's UV layer in the first channel, where the model's own usually stays."""
    pieces = _read_pieces(objects, textures_only, warnings)
    materials = {material for piece in pieces for material in _materials(piece)}
    looks = {material: read_look(material) for material in materials}
    bound = {
        each.image or piece for piece in pieces for each in piece.maps if piece.skinned or each.record.repeats
    }
    if bound and space != "tangent":
        warnings.append("Skinned meshes and reliefs stay in tangent space: object space cannot bend or tile.")
    for piece in pieces:
        _arrange_layers(piece, looks, map_first, warnings)
        _divide(
            piece, looks, "tangent" if any((each.image or piece) in bound for each in piece.maps) else space
        )
    return Model(pieces, looks, _name_finishes(pieces))


def _read_pieces(
    objects: Sequence[bpy.types.Object], textures_only: bool, warnings: list[str]
) -> list[Piece]:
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
    pieces = []
    for obj, holder in holders.items():
        at_rest, in_pose = (make_target(holder, each[holder], scratch) for each in (rest, posed))
        if at_rest and in_pose:
            pieces.append(Piece(obj.name, obj, maps[obj], at_rest, in_pose))
            _require_baked_layers(pieces[-1])
            warnings += _left_out(obj.name, rest[holder])
    if not pieces:
        raise DiraoError(NO_FACES)
    return pieces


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


def _require_baked_layers(piece: Piece) -> None:
    mesh = piece.rest.mesh
    for each in piece.maps:
        kind, name = (
            ("UV layer", each.record.uv_layer) if each.image else ("attribute", each.record.attribute)
        )
        if name not in (mesh.uv_layers if each.image else mesh.color_attributes):
            raise DiraoError(f'"{piece.name}" no longer has the {kind} "{name}" of its bake. Bake it again.')


def _materials(piece: Piece) -> list[bpy.types.Material | None]:
    return list(piece.rest.mesh.materials) or [None]


def _arrange_layers(
    piece: Piece, looks: dict[bpy.types.Material | None, Look], map_first: bool, warnings: list[str]
) -> None:
    source = piece.rest.mesh
    used = [looks[_materials(piece)[slot]] for slot in np.unique(piece.rest.slots)]
    bumps = [piece.layer_of(look.normal.texture) for look in used if look.normal.texture and source.uv_layers]
    own = [
        *bumps,
        *(piece.layer_of(texture) for look in used for texture in look.textures),
        render_layer(source),
    ]
    baked = [each.record.uv_layer for each in piece.maps if each.image]
    first = [layer for layer in dict.fromkeys([*baked, *own] if map_first else [own[0], *baked]) if layer]
    if any(first.index(layer) >= (1 if map_first else MAP_CHANNELS) for layer in baked):
        raise DiraoError(f'"{piece.name}": its maps use different UV layers. Bake it again in one go.')

    holder, keys = piece.rest.obj, getattr(piece.obj.data, "shape_keys", None)
    unmodified = all(each.type == "ARMATURE" for each in holder.modifiers if each.show_render)
    if holder.type == "MESH" and holder.data.shape_keys and unmodified:
        source = holder.data
    elif keys and len(keys.key_blocks) > 1:
        warnings.append(f'"{piece.name}": its shape keys were left out, because its modifiers were applied.')
    piece.mesh = engine_mesh(source, first)
    # The model's own layer is no fit for tangents unless a normal map says so: it may be a palette.
    layers = baked if map_first else [*bumps, *baked]
    piece.tangent_layer = layers[0] if layers else add_box_layer(piece.mesh)


def _divide(piece: Piece, looks: dict[bpy.types.Material | None, Look], space: str) -> None:
    """Sort the triangles by material, map and tile."""
    piece.slots = np.zeros(len(piece.rest.slots), np.int32)
    for slot in np.unique(piece.rest.slots):
        material, chosen = _materials(piece)[slot], np.flatnonzero(piece.rest.slots == slot)
        stored = next((each for each in piece.maps if each.image and slot in (each.slots or [slot])), None)
        image, layer = (stored.image, stored.record.uv_layer) if stored else (None, "")
        tiled = next((each for each in looks[material].textures if each.image.source == "TILED"), None)
        tiles = np.zeros((2, len(chosen)), int)
        if image and image.source == "TILED":
            tiles[0] = _tiles(piece.uvs(layer)[chosen])
        if tiled and piece.rest.mesh.uv_layers:
            tiles[1] = _tiles(piece.uvs(piece.layer_of(tiled))[chosen])
        for tile, texture_tile in sorted(set(zip(*tiles.tolist(), strict=True))):
            sheet = Sheet(image, tile) if image and (not tile or image.tiles.get(tile)) else None
            channel = piece.mesh.uv_layers.find(layer) if sheet else None
            finish = Finish(material, sheet, channel, piece.vertex_map is not None, texture_tile, space)
            if finish not in piece.finishes:
                piece.finishes.append(finish)
            in_tile = (tiles[0] == tile) & (tiles[1] == texture_tile)
            piece.slots[chosen[in_tile]] = piece.finishes.index(finish)


def _tiles(uvs: Floats) -> Ints:
    return udim_numbers(tiles_of(uvs))


def _name_finishes(pieces: Sequence[Piece]) -> dict[Finish, str]:
    users = {finish: piece for piece in reversed(pieces) for finish in piece.finishes}
    versions = Counter(finish.material for finish in users)
    names, result = UniqueNames(), {}
    for finish in dict.fromkeys(finish for piece in pieces for finish in piece.finishes):
        owner = finish.sheet.name if finish.sheet else users[finish].name
        name = finish.material.name if finish.material else owner
        result[finish] = names.claim(
            f"{name}_{owner}" if finish.material and versions[finish.material] > 1 else name
        )
    return result
