"""Joining an object's instances into one mesh, which a map can be baked on."""

import bpy
import numpy as np

from ...core.common.vectors import Floats, transform_normals, transform_points, unit
from ..data.arrays import (
    new_mesh,
    read,
    read_corner_vertices,
    read_normals,
    read_positions,
    read_uvs,
    render_layer,
    write_uvs,
)
from ..data.triangle_limit import count_triangles, require_few_triangles
from .snapshot import Shown


def join_instances(name: str, shown: list[Shown], matrix: Floats) -> bpy.types.Mesh:
    """In the space of `matrix`, with the instances' materials, normals and render UVs."""
    require_few_triangles(name, sum(count_triangles(each.mesh) * len(each.matrices) for each in shown))
    materials = list(dict.fromkeys(m for each in shown for m in each.mesh.materials or [None]))
    layers = [render_layer(each.mesh) for each in shown]
    pieces, first_vertex, to_local = [], 0, np.linalg.pinv(matrix)
    for each, layer in zip(shown, layers, strict=True):
        mesh = each.mesh
        positions, vertices, normals = read_positions(mesh), read_corner_vertices(mesh), read_normals(mesh)
        sides = read(mesh.polygons, "loop_total", dtype=np.int32)
        own_slots = np.array([materials.index(material) for material in mesh.materials or [None]], np.int32)
        slots = own_slots.take(read(mesh.polygons, "material_index", dtype=np.int32), mode="clip")
        uvs = read_uvs(mesh, layer) if layer else np.zeros((len(vertices), 2))
        backwards = np.repeat(2 * np.cumsum(sides) - sides - 1, sides) - np.arange(len(vertices))
        for placement in to_local @ each.matrices:
            order = backwards if np.linalg.det(placement) < 0 else slice(None)
            points, turned = transform_points(positions, placement), transform_normals(normals, placement)
            pieces.append((points, vertices[order] + first_vertex, sides, slots, turned[order], uvs[order]))
            first_vertex += len(positions)
    positions, vertices, sides, slots, normals, uvs = map(np.concatenate, zip(*pieces, strict=True))
    joined = new_mesh(positions, vertices, sides)
    joined.update(calc_edges=True)
    for material in materials:
        joined.materials.append(material)
    joined.polygons.foreach_set("material_index", slots)
    if any(layers):
        write_uvs(joined, next(filter(None, layers)), uvs)
    joined.normals_split_custom_set(unit(normals))
    return joined
