"""What any material adds to the normal at every sample. Cycles evaluates it, with no rays."""

import bpy
import numpy as np

from ..maps.padding import grow, whole_texels
from ..maps.shelves import Shelves, shelve
from ..maps.surface import Surface
from ..maps.texture import BEND_STEP
from ..maps.threads import in_chunks
from ..maps.vectors import Floats, Ints
from ..scene.arrays import write_uvs
from ..scene.plan import Receiver
from ..scene.scratch import Scratch
from .devices import Device
from .nodes import add_node, calculate_vector, empty_tree, set_surface
from .readings import extract_bend, may_bend_normals
from .studio import CANVAS_UVS, Studio

MAX_BAND_PIXELS = 5 << 20
BIAS = 3.0
"""Emitted on top of the bend, which keeps it positive and tells it from a texel that no face covers."""


def shade_bends(bends: Ints, surface: Surface, index: int, receiver: Receiver, device: Device) -> None:
    """Fill in `bends` for the surface's part of that index."""
    triangles = surface.triangles.of_part(index)
    charts, uvs = surface.charts.of_triangle[triangles], surface.uvs[triangles]
    shelves = shelve(uvs, charts - charts[0], surface.stacked is not None)
    image = _bake_bends(receiver, uvs + shelves.offsets[charts - charts[0], None], shelves, device)
    first, last = np.searchsorted(surface.block_parts, [index, index + 1]).tolist()
    _copy_to_blocks(
        image, shelves.offsets[surface.blocks.chart[first:last] - charts[0]], surface, first, bends
    )


def _copy_to_blocks(image: Ints, offsets: Ints, surface: Surface, first: int, bends: Ints) -> None:
    width = image.shape[1]

    def copy(chunk: slice) -> None:
        own = slice(first + chunk.start, first + chunk.stop)
        indices = surface.blocks.image_indices(own, width) + (offsets[chunk] @ (1, width))[:, None]
        bends[:, own] = image.reshape(-1, 4).take(indices, axis=0, mode="clip").transpose(2, 0, 1)[:3]

    in_chunks(copy, len(offsets), surface.blocks.size**2)


def _bake_bends(receiver: Receiver, uvs: Floats, shelves: Shelves, device: Device) -> Ints:
    """(height, width, 4) int16; the last channel only rounds a texel up to 8 bytes."""
    image = np.zeros((shelves.height, shelves.width, 4), np.int16)
    covered = np.zeros(image.shape[:2], bool)
    with Scratch() as scratch:
        studio = Studio(scratch, device)
        mesh = scratch.add(receiver.mesh.copy())
        for slot, material in enumerate(mesh.materials):
            mesh.materials[slot] = _bend_material(material, scratch)
            studio.add_canvas(mesh.materials[slot])
        mesh.attributes.new(CANVAS_UVS, "FLOAT2", "CORNER")  # unlike uv_layers.new, also as a ninth layer
        if not mesh.uv_layers.active:  # Cycles wants one, even when it is told which to bake on
            mesh.uv_layers.active_index = 0
        obj = studio.place(mesh, receiver.part.matrix)

        bands = -(-shelves.height * shelves.width // MAX_BAND_PIXELS)
        rows = -(-shelves.height // bands)
        for bottom in range(0, shelves.height, rows):
            canvas_uvs = np.full((len(mesh.loops), 2), -1, np.float32)
            canvas_uvs[receiver.part.corners] = (uvs - (0, bottom)) / (shelves.width, rows)
            write_uvs(mesh, CANVAS_UVS, canvas_uvs)
            mesh.update()
            emitted = studio.bake(obj, shelves.width, rows, samples=1, emission=True)[
                : shelves.height - bottom
            ]
            _store(emitted, image[bottom : bottom + rows], covered[bottom : bottom + rows])
    grow(whole_texels(image), covered)
    return image


def _store(emitted: Floats, image: Ints, covered: np.ndarray) -> None:
    def store(rows: slice) -> None:
        covered[rows] = emitted[rows, :, 0] > 0.5
        image[rows] = (emitted[rows] - BIAS) * (covered[rows] / np.float32(BEND_STEP))[..., None]

    in_chunks(store, len(image), image.shape[1])


def _bend_material(original: bpy.types.Material | None, scratch: Scratch) -> bpy.types.Material:
    if original and may_bend_normals(original):
        material = scratch.add(original.copy())
        bend = extract_bend(material, scratch)
    else:
        material, bend = scratch.add(bpy.data.materials.new("dirao")), (0.0, 0.0, 0.0)
        empty_tree(material)
    color = calculate_vector(material.node_tree, "ADD", bend, (BIAS,) * 3)
    set_surface(material, add_node(material.node_tree, "Emission", color, 1.0).outputs[0])
    return material
