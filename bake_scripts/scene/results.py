"""Putting a bake's results into the open file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np

from ..errors import DiraoError
from ..report import BakedMap, BakedObject, BakeReport
from . import baked_copy
from .fingerprint import fingerprint, location, shape_fingerprint
from .map_images import load_image, retire
from .new_layers import MAX_UV_LAYERS, put_layer
from .scratch import Scratch
from .stored import SOURCE, StoredMap, store_maps, stored_maps
from .texture_sets import NEW_LAYER

Share = tuple[BakedMap, BakedObject]
"""An object's part in one map."""


def apply_report(report: BakeReport, pack: bool) -> None:
    """Store every result on its object or, after an error, none. Deleted objects add to the warnings."""
    with _out_of_edit_mode():
        shares = _find_objects(report)
        with Scratch() as made:
            copies = baked_copy.make_copies(
                [obj for obj, own in shares.items() if own[0][1].needs_copy], made
            )
            for obj, own in shares.items():
                _require_room(obj, copies.get(obj, obj), own[0], report)
            tiles: dict[str, list[BakedMap]] = {
                baked.name: [] for own in shares.values() for baked, _ in own if baked.path
            }
            for baked in report.maps:
                tiles.get(baked.name, []).append(baked)
            images = {name: load_image(each, pack, made) for name, each in tiles.items()}
            made.keep()
        successors: dict[bpy.types.Image, bpy.types.Image | None] = {}
        for obj, own in shares.items():
            _write_arrays(copies.get(obj, obj), own[0], report)
            maps = [StoredMap(baked.record, images.get(baked.name), entry.slots) for baked, entry in own]
            successors |= _remember(obj, maps, copies.get(obj))
        retire(successors)
        for name, image in images.items():
            image.name = f"{name}_dirao"


def is_stale(obj: bpy.types.Object) -> bool:
    """Whether the mesh or its UVs have changed since a map was baked. Edit Mode's changes count once it ends."""
    maps = stored_maps(obj)
    if getattr(obj.data, "is_editmode", False):
        return any(not each.fingerprint.startswith(shape_fingerprint(obj, obj.data)) for each in maps)
    return any(each.fingerprint != _stored_fingerprint(obj, each) for each in maps)


def _stored_fingerprint(obj: bpy.types.Object, stored: StoredMap) -> str:
    """It has a part for the copy, so that deleting the copy makes the map stale."""
    if stored.baked_copy and stored.baked_copy.users_collection:
        return f"{fingerprint(obj)}-copy"
    return fingerprint(obj, stored.record.uv_layer)


@contextmanager
def _out_of_edit_mode() -> Iterator[None]:
    """Leaving Edit Mode later would overwrite what is written to a mesh now."""
    editing = bpy.context.view_layer.objects.active if bpy.context.mode.startswith("EDIT") else None
    if editing:
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if editing:
            bpy.ops.object.mode_set(mode="EDIT")


def _find_objects(report: BakeReport) -> dict[bpy.types.Object, list[Share]]:
    by_key: dict[tuple[str, str], dict[str, Share]] = {}
    for baked in report.maps:
        for entry in baked.objects:
            by_key.setdefault((entry.name, entry.library), {}).setdefault(baked.name, (baked, entry))
    present = {
        (obj.name, obj.library.name if obj.library else ""): obj for obj in bpy.data.objects if obj.users
    }
    strangers = [obj for key, obj in present.items() if key not in by_key and not obj.hide_render]
    found, gone = {}, []
    for key, by_map in by_key.items():
        shares = list(by_map.values())
        if key in present and _matches(present[key], shares):
            found[present[key]] = shares
        elif (
            len(
                renamed := [
                    o for o in strangers if location(o) == shares[0][1].location and _matches(o, shares)
                ]
            )
            == 1
        ):
            found[renamed[0]] = shares
        elif key in present:
            raise _changed(key[0])
        else:
            gone.append(f'"{key[0]}" was deleted during the bake, so its map is not stored.')
    if gone and not found:
        raise DiraoError(gone[0])
    report.warnings.extend(gone)
    return found


def _matches(obj: bpy.types.Object, shares: list[Share]) -> bool:
    return all(
        entry.fingerprint == fingerprint(obj, "" if entry.new_uvs else baked.record.uv_layer)
        for baked, entry in shares
    )


def _changed(name: str) -> DiraoError:
    return DiraoError(f'"{name}" has changed since the bake began, so the map would not fit. Bake again.')


def _require_room(obj: bpy.types.Object, host: bpy.types.Object, share: Share, report: BakeReport) -> None:
    baked, entry = share
    keys = [key for key in (entry.new_uvs, baked.record.attribute and baked.name) if key]
    if entry.needs_copy and host == obj:
        raise _changed(obj.name)
    if any(len(report.arrays[key]) != len(host.data.loops) for key in keys):
        raise _changed(obj.name)
    if entry.new_uvs and host == obj and len(set(obj.data.uv_layers.keys()) - {NEW_LAYER}) >= MAX_UV_LAYERS:
        raise _changed(obj.name)


def _write_arrays(host: bpy.types.Object, share: Share, report: BakeReport) -> None:
    baked, entry = share
    mesh = host.data
    if entry.new_uvs:
        put_layer(mesh, report.arrays[entry.new_uvs])
        mesh.update()
    if name := baked.record.attribute:
        attribute = mesh.attributes.get(name)
        if attribute and (attribute.data_type, attribute.domain) != ("FLOAT_COLOR", "CORNER"):
            mesh.attributes.remove(attribute)
        attribute = mesh.attributes.get(name) or mesh.color_attributes.new(name, "FLOAT_COLOR", "CORNER")
        attribute.data.foreach_set("color", np.asarray(report.arrays[baked.name], np.float32).ravel())
        mesh.update()


def _remember(
    obj: bpy.types.Object, maps: list[StoredMap], copy: bpy.types.Object | None
) -> dict[bpy.types.Image, bpy.types.Image | None]:
    """Replace the object's earlier maps. Returns the image that follows each earlier one."""
    earlier = stored_maps(obj)
    for old in {
        each.baked_copy for each in earlier if each.baked_copy and each.baked_copy.get(SOURCE) == obj
    }:
        baked_copy.discard(old)
    if copy:
        baked_copy.adopt(copy, obj)
    maps = [replace(each, baked_copy=copy) for each in maps]
    kept = [
        each for each in earlier if each.record.target != maps[0].record.target and each.baked_copy is None
    ]
    store_maps(obj, [replace(each, fingerprint=_stored_fingerprint(obj, each)) for each in maps] + kept)
    return {
        old.image: next((new.image for new in maps if new.slots in (None, old.slots)), None)
        for old in earlier
        if old.image
    }
