"""Telling whether an object still has the shape and the UVs that a map was baked for.

The frame, the pose and the placement do not count. Fingerprints are stored in users' files.
"""

from zlib import crc32

import bpy
import numpy as np

from .arrays import read, read_corner_vertices, read_positions, read_uvs

# Only settings that every Blender has, so that a newer one gives the same fingerprint.
_MODIFIER_SETTINGS = ("render_levels", "count", "segments", "use_axis")
_CURVE_SETTINGS = ("body", "bevel_resolution", "resolution_u")


def fingerprint(obj: bpy.types.Object, uv_layer: str = "", data: bpy.types.ID | None = None) -> str:
    """`data` stands in for the object's own, whose UVs cannot be read in Edit Mode."""
    data = data or obj.data
    has_layer = obj.type == "MESH" and uv_layer in data.uv_layers
    return f"{shape_fingerprint(obj, data)}-{crc32(read_uvs(data, uv_layer)) if has_layer else 0:08x}"


def shape_fingerprint(obj: bpy.types.Object, data: bpy.types.ID | None) -> str:
    """The first part of a fingerprint."""
    recipe = [(each.type, _values(each, _MODIFIER_SETTINGS)) for each in obj.modifiers if each.show_render]
    checksum = crc32(repr((recipe, _values(data, _CURVE_SETTINGS))).encode())
    for array in _arrays(data):
        checksum = crc32(array, checksum)
    return f"{checksum:08x}"


def object_key(obj: bpy.types.Object) -> tuple[str, str]:
    """What names an object in this file and in its copy, whose libraries have other relative paths."""
    return obj.name, obj.library.name if obj.library else ""


def location(obj: bpy.types.Object) -> str:
    return " ".join(f"{value:.5g}" for value in obj.location)


def _values(block: object, names: tuple[str, ...]) -> list[object]:
    return [np.array(getattr(block, name)).tolist() for name in names if hasattr(block, name)]


def _arrays(data: bpy.types.ID | None) -> list[np.ndarray]:
    if isinstance(data, bpy.types.Mesh) and data.is_editmode:  # where attributes read as empty
        return [read(data.vertices, "co", 3), read(data.loops, "vertex_index", dtype=np.int32)]
    if isinstance(data, bpy.types.Mesh):
        return [read_positions(data), read_corner_vertices(data)]
    splines = getattr(data, "splines", ())
    return [read(*points) for s in splines for points in ((s.bezier_points, "co", 3), (s.points, "co", 4))]
