"""What normal and bump maps add to the normal at every sample.

A plain normal map is read from its image. Any other material is left to Cycles, which takes far longer.
"""

from collections import defaultdict
from collections.abc import Sequence

import bpy
import numpy as np

from ...blender.data.arrays import (
    read_material_slots,
    read_pixels,
    read_tangents,
    read_triangles,
    read_uvs,
    render_layer,
)
from ...blender.materials.opacity_and_normals import may_bend_normals
from ...blender.materials.plain_textures import NormalMap, plain_normal_map
from ...core.common.vectors import Bools, Floats, Ints
from ...core.maps.normal_maps import NormalMapper
from ...core.uv.texel_map import TexelMap
from ..plan.map_plans import Receiver
from ..tracer.devices import Device
from .shaded_offsets import shade_normal_offsets


def read_normal_offsets(
    texel_map: TexelMap, normals: Floats, receivers: Sequence[Receiver], device: Device
) -> Ints | None:
    """(3, blocks, size * size) int16 in steps of OFFSET_STEP, or None if no material bends its normal."""
    # A low mesh's normal map holds the detail of its high mesh, which would then count twice.
    mapped = {
        index: _normal_maps(each.mesh)
        for index, each in enumerate(receivers)
        if each.settings.normal_maps and not each.highs
    }
    if all(maps == {} for maps in mapped.values()):
        return None
    offsets = np.zeros(normals.shape, np.int16)
    for index, maps in mapped.items():
        if maps is None:
            shade_normal_offsets(offsets, texel_map, index, receivers[index], device)
    if plain := {index: maps for index, maps in mapped.items() if maps}:
        _look_up(offsets, texel_map, normals, receivers, plain)
    return offsets


def _normal_maps(mesh: bpy.types.Mesh) -> dict[int, NormalMap] | None:
    """By material slot; None if any slot needs Cycles."""
    maps = {}
    for slot, material in enumerate(mesh.materials):
        if may_bend_normals(material):
            found = plain_normal_map(material)
            if not found or not all(name in mesh.uv_layers for name in _layers(found, mesh)):
                return None
            maps[slot] = found
    return maps


def _layers(normal_map: NormalMap, mesh: bpy.types.Mesh) -> list[str]:
    """Two UV layers, because a normal map may use one for its image and another for its tangents."""
    return [name or render_layer(mesh) for name in (normal_map.texture.uv_layer, normal_map.tangent_layer)]


def _look_up(
    offsets: Ints,
    texel_map: TexelMap,
    normals: Floats,
    receivers: Sequence[Receiver],
    maps_of_parts: dict[int, dict[int, NormalMap]],
) -> None:
    count = len(texel_map.triangles)
    uvs, tangents = np.zeros((count, 3, 2), np.float32), np.zeros((count, 3, 4), np.float32)
    users: dict[tuple[bpy.types.Image, float, bool], Bools] = defaultdict(lambda: np.zeros(count, bool))
    for index, maps in maps_of_parts.items():
        mesh, corners = receivers[index].mesh, receivers[index].part.corners
        all_corners, slots = read_triangles(mesh)[1], np.zeros(len(mesh.loops), np.int32)
        slots[all_corners] = read_material_slots(mesh)[:, None]
        tangents_of: dict[str, Floats] = {}
        for slot, normal_map in maps.items():
            own = np.flatnonzero(slots[corners[:, 0]] == slot)
            if not len(own):
                continue
            image_layer, layer = _layers(normal_map, mesh)
            if layer not in tangents_of:
                tangents_of[layer] = np.zeros((len(slots), 4), np.float32)
                tangents_of[layer][all_corners] = read_tangents(mesh, layer)
            triangles, texture = own + texel_map.triangles.of_part(index).start, normal_map.texture
            uvs[triangles] = texture.place(read_uvs(mesh, image_layer)[corners[own]])
            tangents[triangles] = tangents_of[layer][corners[own]]
            users[texture.image, normal_map.strength, normal_map.flip_green][triangles] = True

    mapper = NormalMapper(texel_map, normals, uvs, tangents)
    for (image, strength, flip_green), chosen in users.items():
        mapper.fill(offsets, chosen, read_pixels(image), strength, flip_green)
