"""The two ways to have Cycles shoot rays from probes: under the sky, and with its AO node."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...blender.data.node_trees import Value, add_node, attribute, empty_tree, set_surface
from ...blender.data.scratch import Scratch
from ...blender.occluders.occluder import OccluderSet
from ...core.common.progress import Progress
from ...core.common.vectors import Floats, Ints
from ...core.geometry.probes import Probes
from .cycles_scene import CyclesScene
from .devices import Device
from .occluder_scene import OccluderScene
from .probe_mesh import NORMALS, ProbeMesh
from .skies import Palette, RayLimit, Skies

MAX_BATCH_PIXELS = 1 << 19
MAX_BATCH_RAYS = 1 << 24
MAX_PIXEL_RAYS = 64
"""Under the sky. With more, the counts that a palette packs into a color would round the rest of it away."""
MAX_NODE_RAYS = 128
"""Blender's own limit."""
UNLIMITED = 1e30


class ProbeBaker:
    """Cycles, set up for one set of occluders. What it makes in Blender belongs to `scratch`."""

    def __init__(self, occluders: OccluderSet, device: Device, scratch: Scratch) -> None:
        self._cycles = CyclesScene(scratch, device)
        self._skies = Skies(scratch, occluders.ignore_backfaces)
        self._cycles.scene.world = self._skies.world
        self._occluders = OccluderScene(self._cycles, self._skies, occluders, scratch)
        self._white = self._material(scratch)
        self._idle_mesh = scratch.add(bpy.data.meshes.new("dirao"))
        # Cycles builds no search tree for the unseen mesh of two objects, as it would for that of one.
        self._objects = [self._cycles.place(self._idle_mesh) for _ in range(2)]
        for obj in self._objects:
            obj.visible_diffuse = obj.visible_shadow = False

    def load(self, probes: Probes, limit: RayLimit) -> None:
        """Make these the probes that the bakes are about."""
        self._occluders.focus(probes.bounds)
        to_scene = self._occluders.to_scene
        self._limit = limit._replace(distance=limit.distance and limit.distance * to_scene[0, 0])
        self._mesh = ProbeMesh(probes, to_scene, self._occluders.size)

    def under_sky(self, palette: Palette, chosen: Ints, rays: Ints, progress: Progress) -> Floats:
        """The mean color of each chosen probe's rays, (3, n), and then the three shares that it counted.

        `rays` are powers of two. A probe with more than the fewest takes several pixels, which blue noise
        gives complementary rays. The same arguments always give the same rays.
        """
        samples = min(int(rays.min()), MAX_PIXEL_RAYS)
        self._skies.show(palette.for_samples(samples), self._limit)
        self._cycles.scene.cycles.sampling_pattern = "AUTOMATIC"
        order = np.argsort(-rays, kind="stable")
        repeats = rays[order] // samples
        colors = self._bake(chosen[order].repeat(repeats), [self._white], None, samples, samples, progress)
        means = np.empty((6, len(order)), np.float32)
        starts = np.cumsum(repeats) - repeats
        means[:, order] = np.add.reduceat(palette.unpack(colors, samples), starts, axis=1) / repeats
        return means

    def with_ao_node(self, chosen: Ints, rays: Ints, progress: Progress, limited: bool = True) -> Floats:
        """The share of each chosen probe's rays that met nothing. To the node, every surface is solid."""
        samples = 1 << int(np.ceil(np.log2(max(rays.max() / MAX_NODE_RAYS, 1))))
        counts, slots = np.unique(-(-rays // samples), return_inverse=True)
        # Blue noise would give neighbouring pixels overlapping runs of the node's rays.
        self._cycles.scene.cycles.sampling_pattern = "TABULATED_SOBOL"
        distance = (limited and self._limit.distance) or UNLIMITED
        with Scratch() as scratch:
            materials = [self._material(scratch, int(count), distance) for count in counts]
            return self._bake(chosen, materials, slots, samples, rays.mean(), progress)[0]

    def _material(
        self, scratch: Scratch, node_rays: int = 0, distance: float = UNLIMITED
    ) -> bpy.types.Material:
        material = scratch.add(bpy.data.materials.new("dirao"))
        tree = empty_tree(material)
        normal: Value = attribute(tree, NORMALS)
        if node_rays:
            inputs = {"Distance": distance, "Normal": normal}
            ao = add_node(tree, "AmbientOcclusion", inputs, samples=node_rays).outputs["AO"]
            shader = add_node(tree, "Emission", ao, 1.0)
        else:
            shader = add_node(tree, "BsdfDiffuse", (1, 1, 1, 1), 0.0, normal)
        set_surface(material, shader.outputs[0])
        self._cycles.add_canvas(material)
        return material

    def _bake(
        self,
        chosen: Ints,
        materials: Sequence[bpy.types.Material],
        slots: Ints | None,
        samples: int,
        pixel_rays: float,
        progress: Progress,
    ) -> Floats:
        """(3, n), a pixel for each entry of `chosen`. With `slots`, it is the materials' emission."""
        size = min(MAX_BATCH_PIXELS, 1 << int(np.log2(MAX_BATCH_RAYS / pixel_rays) + 0.5))
        colors = np.empty((3, len(chosen)), np.float32)
        for start in range(0, len(chosen), size):
            batch = slice(start, start + size)
            with Scratch() as scratch:
                mesh, x, y = self._mesh.build(chosen[batch], None if slots is None else slots[batch])
                scratch.add(mesh)
                for material in materials:
                    mesh.materials.append(material)
                self._show(mesh)
                try:
                    shape = int(x.max()) + 1, int(y.max()) + 1
                    pixels = self._cycles.bake(self._objects[0], *shape, samples, emission=slots is not None)
                finally:
                    self._show(self._idle_mesh)
            colors[:, batch] = pixels[y, x, :3].T
            progress(min(batch.stop / len(chosen), 1), "Tracing")
        return colors

    def _show(self, mesh: bpy.types.Mesh) -> None:
        for obj in self._objects:
            obj.data = mesh
