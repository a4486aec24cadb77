"""A cut-out occluder without its clear parts. Cycles shades every hit there, only to let the ray pass."""

from collections.abc import Callable

import bpy
import numpy as np

from ..maps.trimming import summed_areas, trim
from ..maps.vectors import Floats, Ints
from ..scene.arrays import (
    new_mesh,
    read_material_slots,
    read_pixels,
    read_positions,
    read_triangles,
    read_uvs,
    render_layer,
    write_uvs,
)
from ..scene.plain_materials import plain_cutout
from .readings import may_be_cut_out


def read_solid(image: bpy.types.Image) -> Ints:
    return summed_areas(read_pixels(image)[..., 3] != 0)


def trimmed_copy(mesh: bpy.types.Mesh, solid_of: Callable[[bpy.types.Image], Ints]) -> bpy.types.Mesh:
    """A new mesh that blocks the same rays, with the same slots. `solid_of` is `read_solid`, or its cache."""
    slots = read_material_slots(mesh)
    used = {slot: material for slot, material in enumerate(mesh.materials) if slot in slots}
    cutouts = {slot: plain_cutout(material) for slot, material in used.items() if may_be_cut_out(material)}
    textures = {slot: texture for slot, texture in cutouts.items() if texture}
    layers = {slot: texture.uv_layer or render_layer(mesh) for slot, texture in textures.items()}
    if (
        not cutouts
        or len(textures) < len(cutouts)
        or not all(name in mesh.uv_layers for name in layers.values())
    ):
        return mesh.copy()

    vertices, corners = read_triangles(mesh)
    whole = np.flatnonzero(~np.isin(slots, list(textures)))
    pieces: list[tuple[Ints, Floats]] = [(whole, np.tile(np.eye(3), (len(whole), 1, 1)))]
    for slot, texture in textures.items():
        own = np.flatnonzero(slots == slot)
        uvs = texture.place(read_uvs(mesh, layers[slot])[corners[own]])
        kept, weights = trim(uvs, solid_of(texture.image))
        pieces.append((own[kept], weights))
    triangles, weights = (np.concatenate(each) for each in zip(*pieces, strict=True))

    positions = (weights @ read_positions(mesh)[vertices[triangles]]).reshape(-1, 3)
    trimmed = new_mesh(positions, np.arange(len(positions)))
    for material in mesh.materials:
        trimmed.materials.append(material)
    trimmed.polygons.foreach_set("material_index", slots[triangles])
    # The first becomes the render layer.
    for layer in sorted(set(layers.values()), key=lambda name: name != render_layer(mesh)):
        write_uvs(trimmed, layer, weights @ read_uvs(mesh, layer)[corners[triangles]])
    return trimmed
