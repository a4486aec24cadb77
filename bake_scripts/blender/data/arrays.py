"""Blender's meshes to arrays and back."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...core.common.vectors import Floats, Ints
from ...core.geometry.part import Part


def read(collection: Any, field: str, width: int = 1, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """One field of every item, (n,) or (n, width)."""
    values = np.empty(len(collection) * width, dtype)
    collection.foreach_get(field, values)
    return values.reshape(-1, width) if width > 1 else values


def read_positions(mesh: bpy.types.Mesh) -> Floats:
    if not mesh.vertices:
        return np.empty((0, 3), np.float32)
    return read(mesh.attributes["position"].data, "vector", 3)


def read_corner_vertices(mesh: bpy.types.Mesh) -> Ints:
    """The vertex index of every face corner."""
    if not mesh.loops:
        return np.empty(0, np.int32)
    return read(mesh.attributes[".corner_vert"].data, "value", dtype=np.int32)


def read_triangles(mesh: bpy.types.Mesh) -> tuple[Ints, Ints]:
    """The vertex and face-corner indices of every triangle, each (triangles, 3)."""
    corners = read(mesh.loop_triangles, "loops", 3, np.int32)
    return read_corner_vertices(mesh)[corners], corners


def read_material_slots(mesh: bpy.types.Mesh) -> Ints:
    """The material slot of every triangle."""
    slots = read(mesh.loop_triangles, "material_index", dtype=np.int32)
    return slots.clip(0, max(len(mesh.materials) - 1, 0))


def render_layer(mesh: bpy.types.Mesh) -> str:
    """The UV layer of a texture that names none; empty if the mesh has no UVs."""
    return next((layer.name for layer in mesh.uv_layers if layer.active_render), "")


def read_uvs(mesh: bpy.types.Mesh, layer: str) -> Floats:
    """(face corners, 2)"""
    return read(mesh.uv_layers[layer].uv, "vector", 2)


def read_normals(mesh: bpy.types.Mesh) -> Floats:
    """(face corners, 3)"""
    return read(mesh.corner_normals, "vector", 3)


def read_colors(mesh: bpy.types.Mesh, name: str) -> Floats:
    """A colour attribute at each triangle corner, (triangles, 3, 4)."""
    attribute = mesh.color_attributes[name]
    vertices, corners = read_triangles(mesh)
    return read(attribute.data, "color", 4)[vertices if attribute.domain == "POINT" else corners]


def read_tangents(mesh: bpy.types.Mesh, layer: str) -> Floats:
    """MikkTSpace tangent and bitangent sign, (triangles, 3, 4). Leaves the mesh as it is."""
    _, corners = read_triangles(mesh)
    sides = read(mesh.polygons, "loop_total", dtype=np.int32)
    if sides.max(initial=0) <= 4:
        scratch = mesh.copy()
    else:
        scratch, corners = _split_ngons(mesh, layer, sides, corners)
    try:
        scratch.calc_tangents(uvmap=layer)
        tangents = np.c_[read(scratch.loops, "tangent", 3), read(scratch.loops, "bitangent_sign")]
    finally:
        bpy.data.meshes.remove(scratch)
    return tangents[corners]


def _split_ngons(mesh: bpy.types.Mesh, layer: str, sides: Ints, corners: Ints) -> tuple[bpy.types.Mesh, Ints]:
    """A copy that calc_tangents accepts, and each triangle's corners in it.

    Quads stay whole, as they do when Blender shades, because MikkTSpace weighs them differently.
    """
    corner_kept = np.repeat(sides <= 4, sides)
    split = ~corner_kept[corners[:, 0]]
    source = np.r_[np.flatnonzero(corner_kept), corners[split].ravel()]
    new_corners = (np.cumsum(corner_kept) - 1)[corners]
    new_corners[split] = np.arange(corner_kept.sum(), len(source)).reshape(-1, 3)
    corner_vertices = read(mesh.loops, "vertex_index", dtype=np.int32)[source]
    scratch = new_mesh(read_positions(mesh), corner_vertices, np.r_[sides[sides <= 4], [3] * split.sum()])
    write_uvs(scratch, layer, read_uvs(mesh, layer)[source])
    scratch.update(calc_edges=True)
    scratch.normals_split_custom_set(read_normals(mesh)[source])
    return scratch, new_corners


def read_part(
    name: str,
    mesh: bpy.types.Mesh,
    matrix: Any,
    uv_layer: str = "",
    slots: tuple[int, ...] | None = None,
    tangents: bool = False,
) -> Part:
    """The triangles in some material slots, or in all, of a mesh whose modifiers are applied."""
    vertices, corners = read_triangles(mesh)
    chosen = slice(None) if slots is None else np.isin(read_material_slots(mesh), slots)
    corners = corners[chosen]
    return Part(
        name=name,
        matrix=np.array(matrix, np.float64),
        positions=read_positions(mesh),
        vertices=vertices[chosen],
        corners=corners,
        normals=read_normals(mesh)[corners],
        uvs=read_uvs(mesh, uv_layer)[corners] if uv_layer else None,
        tangents=read_tangents(mesh, uv_layer)[chosen] if tangents else None,
    )


def new_mesh(positions: Floats, corner_vertices: Ints, sides: Ints | None = None) -> bpy.types.Mesh:
    """A smooth-shaded mesh of triangles, or of faces with `sides` corners each. It has no edges yet."""
    corner_vertices = corner_vertices.astype(np.int32).ravel()
    starts = np.arange(0, len(corner_vertices), 3) if sides is None else np.cumsum(sides) - sides
    mesh = bpy.data.meshes.new("dirao")
    if len(starts):
        mesh.vertices.add(len(positions))
        mesh.loops.add(len(corner_vertices))
        mesh.polygons.add(len(starts))
        write_positions(mesh, positions)
        mesh.attributes[".corner_vert"].data.foreach_set("value", corner_vertices)
        mesh.polygons.foreach_set("loop_start", starts.astype(np.int32))
    return mesh


def write_positions(mesh: bpy.types.Mesh, positions: Floats) -> None:
    if mesh.vertices:
        mesh.attributes["position"].data.foreach_set("vector", positions.astype(np.float32).ravel())
        mesh.update_tag()


def write_vectors(mesh: bpy.types.Mesh, name: str, domain: str, vectors: Floats) -> None:
    """Add a vector attribute from (n, 3)."""
    attribute = mesh.attributes.new(name, "FLOAT_VECTOR", domain)
    attribute.data.foreach_set("vector", vectors.astype(np.float32).ravel())


def write_uvs(mesh: bpy.types.Mesh, layer: str, uvs: Floats) -> None:
    """Set a UV layer from (face corners, 2), adding it if the mesh has none of that name."""
    target = mesh.uv_layers.get(layer) or mesh.uv_layers.new(name=layer, do_init=False)
    # Before Blender 5, writing to `target.uv` also changes the meshes that this one was copied from.
    mesh.attributes[target.name].data.foreach_set("vector", uvs.astype(np.float32).ravel())


def put_colors(mesh: bpy.types.Mesh, name: str, colors: Floats) -> None:
    """Set a color attribute from (face corners, 4), in place of any attribute of that name."""
    attribute = mesh.attributes.get(name)
    if attribute and (attribute.data_type, attribute.domain) != ("FLOAT_COLOR", "CORNER"):
        mesh.attributes.remove(attribute)
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, "FLOAT_COLOR", "CORNER")
    attribute.data.foreach_set("color", np.asarray(colors, np.float32).ravel())
    mesh.update()


def read_pixels(image: bpy.types.Image) -> Floats:
    """(height, width, channels), with the bottom row first."""
    width, height = image.size
    pixels = np.empty(width * height * image.channels, np.float32)
    image.pixels.foreach_get(pixels)
    return pixels.reshape(height, width, image.channels)


def have_same_faces(a: bpy.types.Mesh, b: bpy.types.Mesh) -> bool:
    return len(a.polygons) == len(b.polygons) and np.array_equal(
        read_corner_vertices(a), read_corner_vertices(b)
    )
