"""The maps that an object remembers. They live in its custom properties, so they need no add-on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import bpy

from ...core.maps.record import MapRecord

PROPERTY = "directional_ao"
SOURCE = "directional_ao_source"
"""On the baked mesh of a linked object, and on 1.0's hidden copies: the object that it stands for."""


@dataclass(frozen=True)
class StoredMap:
    record: MapRecord
    image: bpy.types.Image | None = None
    """Non-Color and channel-packed; tiled for a UDIM set; None for a vertex target."""
    slots: tuple[int, ...] | None = None
    """The material slots that the map covers; None for all."""
    fingerprint: str = ""
    baked_mesh: bpy.types.ID | None = None
    """What holds the UV layer or attribute where the artist's mesh could not: see `baked_meshes`."""


def stored_maps(obj: bpy.types.Object) -> list[StoredMap]:
    """The object's maps, less those whose image the artist has deleted."""
    maps = [
        StoredMap(
            record=MapRecord.from_json(entry["record"]),
            image=entry.get("image"),
            slots=tuple(entry["slots"]) if "slots" in entry else None,
            fingerprint=entry["fingerprint"],
            baked_mesh=_baked_mesh(entry),
        )
        for entry in _record_holder(obj).get(PROPERTY, {}).values()
    ]
    return [stored for stored in maps if stored.image or stored.record.target != "texture"]


def map_users() -> dict[bpy.types.ID, set[bpy.types.Object]]:
    """The objects that have each image as their map, or each holder as their baked mesh."""
    users: dict[bpy.types.ID, set[bpy.types.Object]] = {}
    for holder in _holders():
        for entry in holder.get(PROPERTY, {}).values():
            for block in filter(None, (entry.get("image"), _baked_mesh(entry))):
                users.setdefault(block, set()).add(holder.get(SOURCE) or holder)
    return users


def store_maps(obj: bpy.types.Object, maps: list[StoredMap]) -> None:
    """Replace what the object remembers."""
    _record_holder(obj)[PROPERTY] = {str(index): _entry(stored) for index, stored in enumerate(maps)}
    obj.update_tag()


def is_linked(block: bpy.types.ID) -> bool:
    """Whether changes to it would be lost on saving."""
    return bool(block.library or block.override_library)


def _record_holder(obj: bpy.types.Object) -> bpy.types.ID:
    """A linked object cannot be written to, so its baked mesh remembers for it."""
    if is_linked(obj):
        return next((each for each in _holders() if each.get(SOURCE) == obj), obj)
    return obj


def _holders() -> Iterator[bpy.types.ID]:
    return (each for each in chain(bpy.data.texts, bpy.data.objects) if PROPERTY in each or SOURCE in each)


def _baked_mesh(entry: Any) -> bpy.types.ID | None:
    """Files from 1.0 have a hidden object under another key."""
    return entry.get("baked_mesh") or entry.get("baked_copy")


def _entry(stored: StoredMap) -> dict[str, object]:
    values = {**vars(stored), "record": stored.record.to_json()}
    return {name: value for name, value in values.items() if value is not None}
