"""Having Cycles draw one input of a material into a texture. No rays are traced."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

import bpy
import numpy as np

from ...bake.tracer.cycles_scene import CANVAS_UVS, CyclesScene
from ...bake.tracer.devices import CPU
from ...blender.data.arrays import new_mesh, write_uvs
from ...blender.data.custom_properties import resemble
from ...blender.data.node_trees import add_node, calculate, calculate_vector, set_surface
from ...blender.data.scratch import Scratch
from ...blender.materials.surface_inputs import NORMAL, extract_input, extract_normal_map
from ...core.common.vectors import Floats
from ...core.images.padding import pad
from .tiling import Tile

BIAS, LEAST_WEIGHT = 1.0, 1e-4
"""The bias is added to each value, so that black still differs from an empty texel."""
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)


class Surface(NamedTuple):
    """Faces to draw."""

    mesh: bpy.types.Mesh
    canvas_uvs: Floats
    """(face corners, 2); outside 0-1 for faces that are not wanted."""
    layer: str
    """The UV layer that a normal map is for."""
    matrix: Floats = np.eye(4)
    obj: bpy.types.Object | None = None


def tile_surface(tile: Tile, meters: float, scratch: Scratch) -> Surface:
    """A flat patch with one tile on it. Bump nodes need to know how many `meters` a unit of UV is."""
    uvs = (SQUARE - tile.matrix[:2, 3]) @ np.linalg.inv(tile.matrix[:2, :2]).T
    order = np.arange(4)[:: 1 if np.linalg.det(tile.matrix[:2, :2]) > 0 else -1]
    mesh = scratch.add(new_mesh(np.c_[uvs * meters, np.zeros(4)], order, np.array([4])))
    mesh.update(calc_edges=True)
    write_uvs(mesh, layer := tile.layer or "UVMap", uvs[order])
    return Surface(mesh, SQUARE[order], layer)


def draw_input(
    material: bpy.types.Material, name: str, surfaces: Sequence[Surface], size: tuple[int, int]
) -> Floats:
    """(height, width, 3), linear and padded."""
    width, height = size
    pixels, covered = np.zeros((height, width, 3), np.float32), np.zeros((height, width), bool)
    for surface in surfaces:
        with Scratch() as scratch:
            cycles, mesh = CyclesScene(scratch, CPU), scratch.add(surface.mesh.copy())
            mesh.materials.clear()
            mesh.materials.append(_glowing(material, name, surface.layer, scratch))
            obj = cycles.place_receiver(mesh, surface.matrix)
            write_uvs(mesh, CANVAS_UVS, surface.canvas_uvs)
            with _resembling(obj, surface.obj) if surface.obj else nullcontext():
                emitted = cycles.bake(obj, width, height, samples=1, emission=True)[..., :3]
        drawn = emitted[..., 0] > BIAS / 2
        pixels[drawn], covered = emitted[drawn] - BIAS, covered | drawn
    pad(pixels, covered)
    return pixels.clip(min=0)


def _glowing(original: bpy.types.Material, name: str, layer: str, scratch: Scratch) -> bpy.types.Material:
    material = scratch.add(original.copy())
    tree = material.node_tree
    value, weight = (
        (extract_normal_map(material, layer, scratch), 1.0)
        if name == NORMAL
        else extract_input(material, name, scratch)
    )
    # Where nothing has a say, as in a leaf's holes, the texel stays empty and is padded.
    color = calculate_vector(tree, "ADD", calculate_vector(tree, "MAXIMUM", value, (0,) * 3), (BIAS,) * 3)
    strength = calculate(tree, "GREATER_THAN", weight, LEAST_WEIGHT)
    set_surface(material, add_node(tree, "Emission", color, strength).outputs[0])
    return material


@contextmanager
def _resembling(obj: bpy.types.Object, original: bpy.types.Object) -> Iterator[None]:
    """In all that shader nodes can ask of an object. Its random number comes from its name."""
    resemble(obj, original)
    if original.type == "MESH":
        obj.data.use_auto_texspace = False
        obj.data.texspace_location = original.data.texspace_location
        obj.data.texspace_size = original.data.texspace_size
    name, is_local = original.name, not original.library
    if is_local:
        original.name = "~"
    obj.name = name
    try:
        yield
    finally:
        obj.name = "dirao"
        if is_local:
            original.name = name
