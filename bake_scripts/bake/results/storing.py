"""Putting a bake's results into the open file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import bpy

from ...blender.data.arrays import put_colors
from ...blender.data.fingerprint import fingerprint, location, object_key, shape_fingerprint
from ...blender.data.scratch import Scratch
from ...blender.data.stored_maps import StoredMap, store_maps, stored_maps
from ...core.common.errors import DiraoError
from ..plan.own_uv_layers import has_room, put_layer, unused_name
from ..report import BakedMap, BakedObject, BakeReport
from . import mesh_holders
from .map_images import load_images, retire

MapEntry = tuple[BakedMap, BakedObject]
"""A map, and what it says of one of its objects."""


def apply_report(report: BakeReport, pack: bool) -> BakeReport:
    """Store every result on its object or, after an error, none. Returns the report with any new warnings."""
    with _out_of_edit_mode(), Scratch() as scratch:
        entries, gone = _find_objects(report)
        meshes = mesh_holders.rendered_meshes(
            [obj for obj, own in entries.items() if own[0][1].needs_copy], scratch
        )
        for obj, own in entries.items():
            _require_room(obj, meshes.get(obj), own[0], report)
        with Scratch() as made:
            images = load_images(
                report.maps, {baked.name for own in entries.values() for baked, _ in own}, pack, made
            )
            made.keep()
        holders: set[bpy.types.ID] = set()
        successors: dict[bpy.types.Image, bpy.types.Image | None] = {}
        for obj, own in entries.items():
            earlier = stored_maps(obj)
            holders.update(each.baked_mesh for each in earlier if each.baked_mesh)
            own = [_with_free_attribute(map_entry, meshes.get(obj, obj.data), earlier) for map_entry in own]
            maps = [StoredMap(baked.record, images.get(baked.name), entry.slots) for baked, entry in own]
            _write_arrays(meshes.get(obj, obj.data), own[0], report)
            _remember(obj, maps, meshes.get(obj), earlier)
            for old in earlier:
                heirs = [new.image for new in maps if old.slots is None or new.slots in (None, old.slots)]
                successors[old.image] = successors.get(old.image) or next(iter(heirs), None)
        mesh_holders.remove_unused(holders)
        retire({old: new for old, new in successors.items() if old})
        for name, image in images.items():
            image.name = f"{name}_dirao"
    return replace(report, warnings=report.warnings + gone)


def for_objects(baked: BakedMap, objects: Sequence[bpy.types.Object]) -> BakedMap:
    """A map that was made without a scene, made ready for `apply_report`.

    If it names no UV layer it gets the first object's active one, which Blender bakes on.
    """
    for obj in objects:
        if obj.type != "MESH" or not obj.data.uv_layers:
            raise DiraoError(f'"{obj.name}" has no UVs, so it cannot use the map. Choose another object.')
        if obj.data.is_editmode:
            raise DiraoError(f'"{obj.name}" cannot take the map in Edit Mode. Leave it, and try again.')
    layer = baked.record.uv_layer or objects[0].data.uv_layers.active.name
    for obj in objects:
        if layer not in obj.data.uv_layers:
            raise DiraoError(f'"{obj.name}" lacks the UV layer "{layer}" that the map is for.')
    entries = tuple(BakedObject(*object_key(obj), fingerprint=fingerprint(obj, layer)) for obj in objects)
    return replace(baked, record=replace(baked.record, uv_layer=layer), objects=entries)


def is_stale(obj: bpy.types.Object) -> bool:
    """Whether the mesh or its UVs have changed since a bake. Edit Mode's changes count once it ends."""
    maps = [each for each in stored_maps(obj) if not each.record.repeats]  # a relief fits any mesh
    if getattr(obj.data, "is_editmode", False):
        return any(not each.fingerprint.startswith(shape_fingerprint(obj, obj.data)) for each in maps)
    return any(each.fingerprint != _stored_fingerprint(obj, each) for each in maps)


def _stored_fingerprint(obj: bpy.types.Object, stored: StoredMap) -> str:
    """Marked while there is a baked mesh, so that deleting that makes the map stale."""
    if stored.baked_mesh:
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


def _find_objects(report: BakeReport) -> tuple[dict[bpy.types.Object, list[MapEntry]], list[str]]:
    """Each object's entries, and a warning for each object that is gone."""
    by_key: dict[tuple[str, str], dict[str, MapEntry]] = {}
    for baked in report.maps:
        for entry in baked.objects:
            by_key.setdefault((entry.name, entry.library), {}).setdefault(baked.name, (baked, entry))
    present = {object_key(obj): obj for scene in bpy.data.scenes for obj in scene.objects}
    strangers = [obj for key, obj in present.items() if key not in by_key and not obj.hide_render]
    found, gone = {}, []
    for key, by_map in by_key.items():
        entries = list(by_map.values())
        if key in present and _matches(present[key], entries):
            found[present[key]] = entries
        elif renamed := _find_renamed(strangers, entries):
            found[renamed] = entries
        elif key in present:
            raise _changed(key[0])
        else:
            gone.append(f'"{key[0]}" was deleted during the bake, so its map is not stored.')
    if gone and not found:
        raise DiraoError(gone[0])
    return found, gone


def _find_renamed(strangers: list[bpy.types.Object], entries: list[MapEntry]) -> bpy.types.Object | None:
    """The one object with the same place and shape."""
    alike = [obj for obj in strangers if location(obj) == entries[0][1].location and _matches(obj, entries)]
    return alike[0] if len(alike) == 1 else None


def _matches(obj: bpy.types.Object, entries: list[MapEntry]) -> bool:
    return all(
        entry.fingerprint == fingerprint(obj, "" if entry.new_uvs else baked.record.uv_layer)
        for baked, entry in entries
    )


def _changed(name: str) -> DiraoError:
    return DiraoError(f'"{name}" has changed since the bake began, so the map would not fit. Bake again.')


def _require_room(
    obj: bpy.types.Object, baked_mesh: bpy.types.Mesh | None, map_entry: MapEntry, report: BakeReport
) -> None:
    baked, entry = map_entry
    keys = [key for key in (entry.new_uvs, baked.record.attribute and baked.name) if key]
    if entry.needs_copy and not baked_mesh:
        raise _changed(obj.name)
    if any(len(report.arrays[key]) != len((baked_mesh or obj.data).loops) for key in keys):
        raise _changed(obj.name)
    if entry.new_uvs and not baked_mesh and not has_room(obj.data, baked.record.uv_layer):
        raise _changed(obj.name)


def _with_free_attribute(map_entry: MapEntry, mesh: bpy.types.Mesh, earlier: list[StoredMap]) -> MapEntry:
    """The artist may have an attribute of the same name."""
    baked, entry = map_entry
    if not baked.record.attribute:
        return map_entry
    taken = set(mesh.attributes.keys()) - {each.record.attribute for each in earlier}
    record = replace(baked.record, attribute=unused_name(baked.record.attribute, taken))
    return replace(baked, record=record), entry


def _write_arrays(mesh: bpy.types.Mesh, map_entry: MapEntry, report: BakeReport) -> None:
    baked, entry = map_entry
    if entry.new_uvs:
        put_layer(mesh, baked.record.uv_layer, report.arrays[entry.new_uvs], entry.purpose)
        mesh.update()
    if baked.record.attribute:
        put_colors(mesh, baked.record.attribute, report.arrays[baked.name])


def _remember(
    obj: bpy.types.Object, maps: list[StoredMap], mesh: bpy.types.Mesh | None, earlier: list[StoredMap]
) -> None:
    """Replace the object's maps of the same target. Those of other targets stay while they still fit."""
    others = [each for each in earlier if each.record.target != maps[0].record.target]
    kept = [each for each in others if each.fingerprint == _stored_fingerprint(obj, each)]
    mesh_holders.release({each.baked_mesh for each in earlier if each.baked_mesh}, obj)
    if mesh:
        kept = [each for each in kept if _carry_over(each, mesh)]
        holder = mesh_holders.new_holder(mesh, obj)
        maps, kept = ([replace(each, baked_mesh=holder) for each in own] for own in (maps, kept))
    store_maps(obj, [replace(each, fingerprint=_stored_fingerprint(obj, each)) for each in maps + kept])


def _carry_over(stored: StoredMap, mesh: bpy.types.Mesh) -> bool:
    """Give a new baked mesh the layer or attribute of an earlier map. False if that is impossible."""
    if stored.baked_mesh:
        mesh_holders.copy_bake(stored, mesh)
    return stored.record.uv_layer in mesh.uv_layers or stored.record.attribute in mesh.color_attributes
