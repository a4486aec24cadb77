"""The maps that an object remembers. They live in its custom properties, so they need no add-on."""

from dataclasses import dataclass

import bpy

from ...core.maps.record import MapRecord

PROPERTY = "directional_ao"
SOURCE = "directional_ao_source"
"""On a baked copy: the object that it stands for."""


@dataclass(frozen=True)
class StoredMap:
    record: MapRecord
    image: bpy.types.Image | None = None
    """Non-Color and channel-packed; tiled for a UDIM set; None for a vertex target."""
    slots: tuple[int, ...] | None = None
    """The material slots that the map covers; None for all."""
    fingerprint: str = ""
    baked_copy: bpy.types.Object | None = None
    """The object that has the UV layer or attribute, where the artist's own mesh could not take it."""


def stored_maps(obj: bpy.types.Object) -> list[StoredMap]:
    """The object's maps, less those whose image the artist has deleted."""
    maps = [
        StoredMap(
            record=MapRecord.from_json(entry["record"]),
            image=entry.get("image"),
            slots=tuple(entry["slots"]) if "slots" in entry else None,
            fingerprint=entry["fingerprint"],
            baked_copy=entry.get("baked_copy"),
        )
        for entry in _record_holder(obj).get(PROPERTY, {}).values()
    ]
    return [stored for stored in maps if stored.image or stored.record.target != "texture"]


def store_maps(obj: bpy.types.Object, maps: list[StoredMap]) -> None:
    """Replace what the object remembers."""
    _record_holder(obj)[PROPERTY] = {str(index): _entry(stored) for index, stored in enumerate(maps)}
    obj.update_tag()


def is_linked(block: bpy.types.ID) -> bool:
    """Whether changes to it would be lost on saving."""
    return bool(block.library or block.override_library)


def _record_holder(obj: bpy.types.Object) -> bpy.types.Object:
    """A linked object cannot be written to, so its baked copy remembers for it."""
    if is_linked(obj):
        return next((copy for copy in bpy.data.objects if copy.get(SOURCE) == obj), obj)
    return obj


def _entry(stored: StoredMap) -> dict[str, object]:
    values = {**vars(stored), "record": stored.record.to_json()}
    return {name: value for name, value in values.items() if value is not None}
