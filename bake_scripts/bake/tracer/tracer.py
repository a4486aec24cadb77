"""Asking Cycles about probes: each is a tiny triangle, unseen by rays, that bakes into one texel."""

from contextlib import ExitStack

import bpy
import numpy as np

from ...blender.data.arrays import new_mesh, write_uvs, write_vectors
from ...blender.data.node_trees import add_node, attribute, empty_tree, set_surface
from ...blender.data.scratch import Scratch
from ...blender.occluders.occluder import OccluderSet
from ...core.common.progress import Progress, silent
from ...core.common.threads import in_chunks
from ...core.common.vectors import Floats, Ints, dot, length, perpendiculars, transform_points
from ...core.geometry.probes import NEIGHBOURHOOD, Probes
from .cycles_scene import CANVAS_UVS, CyclesScene
from .devices import Device
from .occluder_scene import OccluderScene
from .skies import NEGATIVE, POSITIVE, RayLimit, Skies, occlusion_from_skies, partly_blocked

MAX_BATCH_PROBES = 1 << 18
MAX_BATCH_RAYS = 1 << 23
NORMALS = "dirao normal"

TEXEL_TRIANGLE = np.array([(-0.5, -0.5), (1.4, -0.5), (-0.5, 1.4)])
"""About a texel's centre. It holds nearly all of the texel, and the centre of no other."""

# As shares of a probe's largest coordinate, which sets the rounding error there.
LIFT = 8e-6
SMALLEST_FOOTPRINT = 3e-5
FACE_LIFT = 1e-6


class _ProbeBaker:
    """Cycles, set up for one set of occluders. What it makes in Blender belongs to `scratch`."""

    def __init__(self, occluders: OccluderSet, device: Device, scratch: Scratch) -> None:
        self._cycles = CyclesScene(scratch, device)
        self._skies = Skies(scratch, occluders.ignore_backfaces)
        self._cycles.scene.world = self._skies.world
        self._occluders = OccluderScene(self._cycles, self._skies, occluders, scratch)

        self._material = scratch.add(bpy.data.materials.new("dirao"))
        tree = empty_tree(self._material)
        white = add_node(tree, "BsdfDiffuse", (1, 1, 1, 1), 0.0, attribute(tree, NORMALS))
        set_surface(self._material, white.outputs[0])
        self._cycles.add_canvas(self._material)
        self._idle_mesh = scratch.add(bpy.data.meshes.new("dirao"))
        self._object = self._cycles.place(self._idle_mesh)
        self._object.visible_diffuse = self._object.visible_shadow = False

    def trace(self, probes: Probes, rays: int, limit: RayLimit, progress: Progress = silent) -> Floats:
        """The occlusion at each probe, (n, 4): the residual and then A."""
        self._occluders.focus(probes.bounds)
        limit = limit._replace(distance=limit.distance and limit.distance * self._occluders.to_scene[0, 0])
        count = len(probes.positions)
        batches = -(-count // min(MAX_BATCH_PROBES, MAX_BATCH_RAYS // rays))
        occlusion = np.empty((count, 4), np.float32)
        for batch in range(batches):
            chunk = slice(count * batch // batches, count * (batch + 1) // batches)
            occlusion[chunk] = self._trace_batch(probes[chunk], rays, limit)
            progress((batch + 1) / batches, "Tracing")
        return occlusion

    def _trace_batch(self, probes: Probes, rays: int, limit: RayLimit) -> Floats:
        count = len(probes.positions)
        x, y = _pixels(np.arange(count) if probes.slots is None else probes.slots)
        width, height = int(x.max()) + 1, int(y.max()) + 1
        corners = np.concatenate(in_chunks(lambda chunk: self._corners(probes[chunk]), count, item_size=8))

        def bake(sign: int, chosen: Ints) -> Floats:
            """A probe keeps its pixel under both skies, and so its rays."""
            pixels = np.c_[x[chosen], y[chosen]]
            with Scratch() as scratch:
                mesh = scratch.add(new_mesh(corners[chosen].reshape(-1, 3), np.arange(3 * len(chosen))))
                write_uvs(mesh, CANVAS_UVS, (pixels[:, None] + 0.5 + TEXEL_TRIANGLE) / (width, height))
                write_vectors(mesh, NORMALS, "FACE", probes.normals[chosen])
                mesh.materials.append(self._material)
                self._skies.show(sign, limit)
                self._object.data = mesh
                try:
                    return self._cycles.bake(self._object, width, height, rays)[y[chosen], x[chosen], :3]
                finally:
                    self._object.data = self._idle_mesh

        negative = bake(NEGATIVE, np.arange(count))
        occlusion = np.zeros((count, 4), np.float32)
        occlusion[:, 3] = negative[:, 1:].any(axis=1)
        if len(partly := np.flatnonzero(partly_blocked(negative))):
            occlusion[partly] = occlusion_from_skies(bake(POSITIVE, partly), negative[partly], probes[partly])
        return occlusion

    def _corners(self, probes: Probes) -> Floats:
        """(n, 3, 3), each probe's triangle: parallel to its face, and just clear of it and any duplicate."""
        scale, up = self._occluders.to_scene[0, 0], probes.face_normals
        centres = transform_points(probes.positions, self._occluders.to_scene)
        magnitude = np.maximum(length(centres), self._occluders.size / 16)
        centres += up * (LIFT * magnitude + FACE_LIFT * scale * probes.face_sizes)[:, None]

        smallest = SMALLEST_FOOTPRINT * magnitude
        sides = perpendiculars(up) * smallest[:, None, None]
        if probes.footprints is not None:
            footprints = probes.footprints * scale
            area = dot(np.cross(footprints[:, 0], footprints[:, 1]), up)
            footprints[:, 0] *= np.sign(area)[:, None]
            wide = np.abs(area) > smallest * np.maximum(*length(footprints).T)
            sides[wide] = footprints[wide]
        return centres[:, None] + TEXEL_TRIANGLE @ sides


def _pixels(slots: Ints) -> tuple[Ints, Ints]:
    """Each slot's x and y in a roughly square image."""
    tile, within = np.divmod(slots, NEIGHBOURHOOD**2)
    tile -= tile[0]
    row, column = np.divmod(tile, int(np.sqrt(tile[-1])) + 1)
    return column * NEIGHBOURHOOD + within % NEIGHBOURHOOD, row * NEIGHBOURHOOD + within // NEIGHBOURHOOD


class Tracer(ExitStack):
    """(occluders, ray limit, probes) -> occlusion. Cycles is set up again only when the occluders change."""

    def __init__(self, device: Device) -> None:
        super().__init__()
        self.device = device
        self.rays = 0
        """Spent so far; one that is traced under both skies counts once."""
        self._current: dict[OccluderSet, _ProbeBaker] = {}

    def trace(
        self, occluders: OccluderSet, limit: RayLimit, probes: Probes, rays: int, progress: Progress = silent
    ) -> Floats:
        if occluders not in self._current:
            self.close()
            self._current = {occluders: _ProbeBaker(occluders, self.device, self.enter_context(Scratch()))}
        self.rays += len(probes.positions) * rays
        return self._current[occluders].trace(probes, rays, limit, progress)
