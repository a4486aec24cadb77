"""What any material adds to the normal at every sample. Cycles evaluates it, with no rays."""

import bpy
import numpy as np

from ...blender.data.arrays import write_uvs
from ...blender.data.node_trees import add_node, calculate_vector, empty_tree, set_surface
from ...blender.data.scratch import Scratch
from ...blender.materials.opacity_and_normals import extract_normal_offset, may_bend_normals
from ...core.common.threads import in_chunks
from ...core.common.vectors import Floats, Ints
from ...core.images.padding import grow, whole_texels
from ...core.maps.occlusion_map import OFFSET_STEP
from ...core.uv.shelves import Shelves, shelve
from ...core.uv.texel_map import TexelMap
from ..plan.map_plans import Receiver
from ..tracer.cycles_scene import CANVAS_UVS, CyclesScene
from ..tracer.devices import Device

MAX_BAND_PIXELS = 5 << 20
BIAS = 3.0
"""Added to each offset, because emission cannot be negative and zero must mean an empty texel."""


def shade_normal_offsets(
    result: Ints, texel_map: TexelMap, index: int, receiver: Receiver, device: Device
) -> None:
    """Fill in `result` for the map's part of that index."""
    triangles = texel_map.triangles.of_part(index)
    charts, uvs = texel_map.charts.of_triangle[triangles], texel_map.uvs[triangles]
    shelves = shelve(uvs, charts - charts[0], texel_map.stacked is not None)
    image = _bake_normal_offsets(receiver, uvs + shelves.offsets[charts - charts[0], None], shelves, device)
    first, last = np.searchsorted(texel_map.block_parts, [index, index + 1]).tolist()
    _copy_to_blocks(
        image, shelves.offsets[texel_map.blocks.chart[first:last] - charts[0]], texel_map, first, result
    )


def _copy_to_blocks(image: Ints, offsets: Ints, texel_map: TexelMap, first: int, result: Ints) -> None:
    width = image.shape[1]

    def copy(chunk: slice) -> None:
        own = slice(first + chunk.start, first + chunk.stop)
        indices = texel_map.blocks.image_indices(own, width) + (offsets[chunk] @ (1, width))[:, None]
        result[:, own] = image.reshape(-1, 4).take(indices, axis=0, mode="clip").transpose(2, 0, 1)[:3]

    in_chunks(copy, len(offsets), texel_map.blocks.size**2)


def _bake_normal_offsets(receiver: Receiver, uvs: Floats, shelves: Shelves, device: Device) -> Ints:
    """(height, width, 4) int16; the last channel only rounds a texel up to 8 bytes."""
    image = np.zeros((shelves.height, shelves.width, 4), np.int16)
    covered = np.zeros(image.shape[:2], bool)
    with Scratch() as scratch:
        cycles = CyclesScene(scratch, device)
        mesh = scratch.add(receiver.mesh.copy())
        for slot, material in enumerate(mesh.materials):
            mesh.materials[slot] = _offset_material(material, scratch)
        obj = cycles.place_receiver(mesh, receiver.part.matrix)

        bands = -(-shelves.height * shelves.width // MAX_BAND_PIXELS)
        rows = -(-shelves.height // bands)
        for bottom in range(0, shelves.height, rows):
            canvas_uvs = np.full((len(mesh.loops), 2), -1, np.float32)
            canvas_uvs[receiver.part.corners] = (uvs - (0, bottom)) / (shelves.width, rows)
            write_uvs(mesh, CANVAS_UVS, canvas_uvs)
            mesh.update()
            emitted = cycles.bake(obj, shelves.width, rows, samples=1, emission=True)[
                : shelves.height - bottom
            ]
            _store(emitted, image[bottom : bottom + rows], covered[bottom : bottom + rows])
    grow(whole_texels(image), covered)
    return image


def _store(emitted: Floats, image: Ints, covered: np.ndarray) -> None:
    def store(rows: slice) -> None:
        covered[rows] = emitted[rows, :, 0] > 0.5
        image[rows] = (emitted[rows] - BIAS) * (covered[rows] / np.float32(OFFSET_STEP))[..., None]

    in_chunks(store, len(image), image.shape[1])


def _offset_material(original: bpy.types.Material | None, scratch: Scratch) -> bpy.types.Material:
    if original and may_bend_normals(original):
        material = scratch.add(original.copy())
        normal_offset = extract_normal_offset(material, scratch)
    else:
        material, normal_offset = scratch.add(bpy.data.materials.new("dirao")), (0.0, 0.0, 0.0)
        empty_tree(material)
    color = calculate_vector(material.node_tree, "ADD", normal_offset, (BIAS,) * 3)
    set_surface(material, add_node(material.node_tree, "Emission", color, 1.0).outputs[0])
    return material
