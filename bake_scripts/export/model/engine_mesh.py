"""A mesh as an engine will hold it: the bake's triangles, with a UV layer in each channel."""

from collections.abc import Sequence

import bmesh
import bpy
import numpy as np

from ...bake.plan.own_uv_layers import has_room, unused_name
from ...blender.data.arrays import (
    put_colors,
    read_colors,
    read_normals,
    read_positions,
    read_triangles,
    read_uvs,
    render_layer,
    write_uvs,
    write_vectors,
)
from ...blender.scene.targets import Target
from ...core.common.vectors import Floats, Ints
from .shape_keys import with_shape_keys

BOX_LAYER = "Tangents"
NORMALS = "custom_normal"


def engine_mesh(target: Target, channels: Sequence[str], first_colors: str) -> bpy.types.Mesh:
    """A copy whose faces are the target's triangles, in their order, with its weights and shape keys.

    Exporters and engines would each split quads their own way, and tangents depend on how.
    """
    source, (vertices, corners) = target.mesh, target.triangles
    mesh = with_shape_keys(target)
    normals = read_normals(mesh)
    for layers in (mesh.uv_layers, mesh.color_attributes):
        while layers:
            layers.remove(layers[0])
    if not np.array_equal(corners.ravel(), np.arange(len(source.loops))):
        _replace_faces(mesh, vertices)
        _set_normals(mesh, normals[corners.ravel()])
    for layer in channels:
        write_uvs(mesh, unused_name(layer, mesh.uv_layers), read_uvs(source, layer)[corners])
    if rendered := render_layer(source):
        mesh.uv_layers[rendered].active_render = True
    first = first_colors or source.color_attributes.default_color_name
    for name in sorted(source.color_attributes.keys(), key=lambda name: name != first):
        write_colors(mesh, name, read_colors(source, name))
    return mesh


def _replace_faces(mesh: bpy.types.Mesh, vertices: Ints) -> None:
    editable = bmesh.new()
    editable.from_mesh(mesh)
    bmesh.ops.delete(editable, geom=editable.edges[:], context="EDGES_FACES")
    editable.to_mesh(mesh)
    editable.free()
    mesh.loops.add(vertices.size)
    mesh.polygons.add(len(vertices))
    mesh.loops.foreach_set("vertex_index", vertices.ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, vertices.size, 3, dtype=np.int32))
    mesh.update(calc_edges=True)
    mesh.shade_smooth()


def _set_normals(mesh: bpy.types.Mesh, normals: Floats) -> None:
    """Plain vectors are exact and far quicker, but they need Blender 4.5 and do not turn with shape keys."""
    if bpy.app.version < (4, 5) or mesh.shape_keys:
        mesh.normals_split_custom_set(normals)
        return
    if NORMALS in mesh.attributes:
        mesh.attributes.remove(mesh.attributes[NORMALS])
    write_vectors(mesh, NORMALS, "CORNER", normals)
    mesh.update()


def write_colors(mesh: bpy.types.Mesh, name: str, colors: Floats) -> None:
    """Add an attribute to a mesh of triangles. Engines read the first one."""
    put_colors(mesh, name, colors)
    mesh.color_attributes.active_color_index = mesh.color_attributes.render_color_index = 0


def add_box_layer(mesh: bpy.types.Mesh) -> str:
    """UVs that give every triangle a sound tangent, by looking at it along the nearest axis."""
    if not has_room(mesh, BOX_LAYER):
        return str(mesh.uv_layers[0].name)
    corners = read_positions(mesh)[read_triangles(mesh)[0]]
    facing = np.abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])).argmax(axis=1)
    write_uvs(mesh, BOX_LAYER, np.take_along_axis(corners, (facing[:, None, None] + [1, 2]) % 3, axis=2))
    return BOX_LAYER
