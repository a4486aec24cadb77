"""A cut-out occluder without its clear parts. Cycles shades every hit there, only to let the ray pass."""

from collections.abc import Iterable
from functools import lru_cache

import bpy
import numpy as np

from ...core.common.vectors import Floats, Ints
from ...core.geometry.alpha_trimming import affordable_depth, summed_areas, trim
from ..data.arrays import (
    new_mesh,
    read_material_slots,
    read_pixels,
    read_positions,
    read_triangles,
    read_uvs,
    render_layer,
    write_uvs,
)
from ..data.triangle_limit import count_triangles
from ..materials.node_search import ImageTexture
from ..materials.opacity_and_normals import may_be_cut_out
from ..materials.plain_textures import plain_cutout

KEPT_IMAGES = 8
"""Hundreds of plants may share a few large images."""


class Trimmer:
    """Cuts up the meshes of one scene, which share one limit on the triangles that this adds."""

    def __init__(self, meshes: Iterable[bpy.types.Mesh]) -> None:
        self._textures = {mesh: textures for mesh in meshes if (textures := _plain_cutouts(mesh))}
        self._depth = affordable_depth(sum(map(count_triangles, self._textures)))
        self._solid_of = lru_cache(KEPT_IMAGES)(lambda image: summed_areas(read_pixels(image)[..., 3] != 0))

    def copy(self, mesh: bpy.types.Mesh) -> bpy.types.Mesh:
        """A new mesh that blocks the same rays, with the same slots."""
        if not self._depth or mesh not in self._textures:
            return mesh.copy()
        textures, slots = self._textures[mesh], read_material_slots(mesh)
        layers = {slot: texture.uv_layer or render_layer(mesh) for slot, texture in textures.items()}
        vertices, corners = read_triangles(mesh)
        whole = np.flatnonzero(~np.isin(slots, list(textures)))
        pieces: list[tuple[Ints, Floats]] = [(whole, np.tile(np.eye(3), (len(whole), 1, 1)))]
        for slot, texture in textures.items():
            own = np.flatnonzero(slots == slot)
            uvs = texture.place(read_uvs(mesh, layers[slot])[corners[own]])
            kept, weights = trim(uvs, self._solid_of(texture.image), self._depth)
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


def _plain_cutouts(mesh: bpy.types.Mesh) -> dict[int, ImageTexture]:
    """By slot. Empty if any cutout is not plain, since that could read anything of the mesh."""
    textures = {}
    for slot, material in enumerate(mesh.materials):
        if may_be_cut_out(material) and slot in read_material_slots(mesh):
            texture = plain_cutout(material)
            if not texture or (texture.uv_layer or render_layer(mesh)) not in mesh.uv_layers:
                return {}
            textures[slot] = texture
    return textures
