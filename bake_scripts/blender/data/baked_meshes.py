"""The faces of a bake with its UV layer or attribute, where the artist's mesh cannot take those.

They are kept as arrays on a datablock that only the object's record refers to, so they are duplicated,
appended and deleted with the object. It is a text: Blender makes an object of any mesh that it appends.
"""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np

from ...core.common.vectors import Floats
from . import arrays

KEY = "directional_ao_mesh"
UVS, COLORS = "uvs", "colors"


def keep_mesh(mesh: bpy.types.Mesh, name: str) -> bpy.types.Text:
    holder = bpy.data.texts.new(f".{name}_baked")  # the dot keeps it out of menus
    holder.use_fake_user, holder[KEY] = False, _arrays_of(mesh)
    return holder


def has_faces_of(holder: bpy.types.ID, mesh: bpy.types.Mesh) -> bool:
    kept = _kept(holder)
    return len(kept["sides"]) == len(mesh.polygons) and np.array_equal(
        kept["vertices"], arrays.read_corner_vertices(mesh)
    )


def kept_values(holder: bpy.types.ID, kind: str) -> dict[str, Floats]:
    """The `UVS` or the `COLORS` by name, each with a row for every face corner."""
    kept = _kept(holder)
    return {
        each["name"]: np.reshape(each["values"], (len(kept["vertices"]), -1)) for each in kept[kind].values()
    }


def as_mesh(holder: bpy.types.ID) -> bpy.types.Mesh:
    """A new mesh, which the caller removes."""
    kept = _kept(holder)
    positions, normals = (np.reshape(kept[name], (-1, 3)) for name in ("positions", "normals"))
    mesh = arrays.new_mesh(positions, np.asarray(kept["vertices"]), np.asarray(kept["sides"]))
    mesh.update(calc_edges=True)
    mesh.polygons.foreach_set("material_index", np.asarray(kept["slots"]))
    mesh.normals_split_custom_set(normals)
    for name, uvs in kept_values(holder, UVS).items():
        arrays.write_uvs(mesh, name, uvs)
    for name, colors in kept_values(holder, COLORS).items():
        arrays.put_colors(mesh, name, colors)
    return mesh


def _kept(holder: bpy.types.ID) -> Mapping[str, Any]:
    """Files from 1.0 have a hidden object instead."""
    return _arrays_of(holder.data) if isinstance(holder, bpy.types.Object) else holder[KEY]


def _arrays_of(mesh: bpy.types.Mesh) -> dict[str, Any]:
    layers = sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
    colors = [each for each in mesh.color_attributes if each.domain == "CORNER"]
    named = {
        UVS: [(each.name, arrays.read_uvs(mesh, each.name)) for each in layers],
        COLORS: [(each.name, arrays.read(each.data, "color", 4)) for each in colors],
    }
    return {
        "positions": arrays.read_positions(mesh).ravel(),
        "normals": arrays.read_normals(mesh).ravel(),
        "vertices": arrays.read_corner_vertices(mesh),
        "sides": arrays.read(mesh.polygons, "loop_total", dtype=np.int32),
        "slots": arrays.read(mesh.polygons, "material_index", dtype=np.int32),
        **{
            kind: {
                str(number): {"name": name, "values": values.ravel()}
                for number, (name, values) in enumerate(pairs)
            }
            for kind, pairs in named.items()
        },
    }
