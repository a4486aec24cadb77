"""The attributes that hold shaded particles. Their names are stored in users' files and materials."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...blender.data.arrays import read
from ...core.common.vectors import Floats

FACTOR, COLOR, AO, BENT_NORMAL = "dirao_factor", "dirao_color", "dirao_ao", "dirao_bent_normal"
RADIUS, OFFSET = "dirao_radius", "dirao_offset"

SAMPLED = {FACTOR: "FLOAT", COLOR: "FLOAT_COLOR", AO: "FLOAT", BENT_NORMAL: "FLOAT_VECTOR"}
"""For materials."""
TYPES = {**SAMPLED, RADIUS: "FLOAT", OFFSET: "FLOAT_VECTOR"}
"""With the sphere that stood for each particle: its radius, and its centre less the vertex."""

_FIELDS = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}


def read_attribute(data: Any, name: str) -> NDArray[Any]:
    attribute = data.attributes[name]
    return read(attribute.data, *_FIELDS[attribute.data_type])


def write_attributes(data: Any, values: dict[str, Floats]) -> None:
    """Onto a mesh's vertices or a point cloud's points."""
    remove_attributes(data)
    for name, array in values.items():
        attribute = data.attributes.new(name, TYPES[name], "POINT")
        attribute.data.foreach_set(_FIELDS[TYPES[name]][0], np.ascontiguousarray(array, np.float32).ravel())
    data.update_tag()


def remove_attributes(data: Any) -> None:
    for name in TYPES:
        if name in data.attributes:
            data.attributes.remove(data.attributes[name])


def color_name(mesh: Any) -> str:
    """The artist's own color attribute on the vertices, the active one first; never one of ours."""
    names = [
        attribute.name
        for attribute in mesh.color_attributes
        if attribute.domain == "POINT" and not attribute.name.startswith(("dirao", "."))
    ]
    active = mesh.color_attributes.active_color_name
    return active if active in names else next(iter(names), "")
