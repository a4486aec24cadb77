"""Asking Cycles about probes: each is a tiny triangle, unseen by rays, that bakes into one texel."""

from collections.abc import Sequence
from contextlib import ExitStack

import bpy
import numpy as np

from ..maps.probes import SEAT_TILE, Probes, occlusion_from_skies, partly_blocked
from ..maps.threads import in_chunks
from ..maps.vectors import Floats, Ints, dot, length, perpendiculars, transform_points
from ..progress import Progress, silent
from ..scene.arrays import new_mesh, write_uvs, write_vectors
from ..scene.plan import Occluder, Shoot
from ..scene.scratch import Scratch
from ..settings import BakeSettings
from .devices import Device
from .nodes import add_node, attribute, empty_tree, set_surface
from .skies import NEGATIVE, POSITIVE, Reach, Skies
from .stage import Stage
from .studio import CANVAS_UVS, Studio

MAX_BATCH_PROBES = 1 << 18
MAX_BATCH_RAYS = 1 << 23
NORMALS = "dirao normal"

TEXEL_TRIANGLE = np.array([(-0.5, -0.5), (1.4, -0.5), (-0.5, 1.4)])
"""About a texel's centre. It holds nearly all of the texel, and the centre of no other."""

# As shares of a probe's largest coordinate, which sets the rounding error there.
LIFT = 8e-6
SMALLEST_FOOTPRINT = 3e-5
FACE_LIFT = 1e-6


class Tracer:
    """Answers (occluders, probes) with occlusion. What it makes in Blender belongs to `scratch`."""

    def __init__(
        self, occluders: Sequence[Occluder], settings: BakeSettings, device: Device, scratch: Scratch
    ) -> None:
        self._reach = Reach()
        self.rays = 0
        """Spent so far; one that is traced under both skies counts once."""
        self._studio = Studio(scratch, device)
        self._skies = Skies(scratch, settings.ignore_backfaces)
        self._studio.scene.world = self._skies.world
        self.stage = Stage(self._studio, self._skies, occluders, settings.cutouts, scratch)

        self._material = scratch.add(bpy.data.materials.new("dirao"))
        tree = empty_tree(self._material)
        white = add_node(tree, "BsdfDiffuse", (1, 1, 1, 1), 0.0, attribute(tree, NORMALS))
        set_surface(self._material, white.outputs[0])
        self._studio.add_canvas(self._material)
        self._idle_mesh = scratch.add(bpy.data.meshes.new("dirao"))
        self._object = self._studio.place(self._idle_mesh)
        self._object.visible_diffuse = self._object.visible_shadow = False

    def aim(self, bounds: Floats, reach: Reach) -> None:
        """Get ready for probes within a box, (2, 3)."""
        self.stage.focus(bounds)
        self._reach = reach._replace(distance=reach.distance and reach.distance * self.stage.to_stage[0, 0])

    def trace(self, probes: Probes, rays: int, progress: Progress = silent) -> Floats:
        """The occlusion at each probe, (n, 4): the residual and then A."""
        count = len(probes.positions)
        batches = -(-count // min(MAX_BATCH_PROBES, MAX_BATCH_RAYS // rays))
        occlusion = np.empty((count, 4), np.float32)
        for batch in range(batches):
            chunk = slice(count * batch // batches, count * (batch + 1) // batches)
            occlusion[chunk] = self._trace_batch(probes[chunk], rays)
            progress((batch + 1) / batches, "Tracing")
        self.rays += count * rays
        return occlusion

    def _trace_batch(self, probes: Probes, rays: int) -> Floats:
        count = len(probes.positions)
        x, y = _pixels(np.arange(count) if probes.seats is None else probes.seats)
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
                self._skies.show(sign, self._reach)
                self._object.data = mesh
                try:
                    return self._studio.bake(self._object, width, height, rays)[y[chosen], x[chosen], :3]
                finally:
                    self._object.data = self._idle_mesh

        negative = bake(NEGATIVE, np.arange(count))
        occlusion = np.zeros((count, 4), np.float32)
        occlusion[:, 3] = negative[:, 1:].any(axis=1)
        if len(partly := np.flatnonzero(partly_blocked(negative))):
            occlusion[partly] = occlusion_from_skies(bake(POSITIVE, partly), negative[partly], probes[partly])
        return occlusion

    def _corners(self, probes: Probes) -> Floats:
        """(n, 3, 3) on the stage: in each face's plane, lifted clear of it and of any duplicate."""
        scale, up = self.stage.to_stage[0, 0], probes.face_normals
        centres = transform_points(probes.positions, self.stage.to_stage)
        magnitude = np.maximum(length(centres), self.stage.size / 16)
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


def _pixels(seats: Ints) -> tuple[Ints, Ints]:
    """Each seat's x and y in a roughly square image."""
    tile, within = np.divmod(seats, SEAT_TILE**2)
    tile -= tile[0]
    row, column = np.divmod(tile, int(np.sqrt(tile[-1])) + 1)
    return column * SEAT_TILE + within % SEAT_TILE, row * SEAT_TILE + within // SEAT_TILE


class Tracers(ExitStack):
    """One tracer at a time, set up again only when the occluders change."""

    def __init__(self, settings: BakeSettings, device: Device) -> None:
        super().__init__()
        self._settings, self._device = settings, device
        self._current: dict[Shoot, Tracer] = {}

    def for_shoot(self, shoot: Shoot) -> Tracer:
        if shoot not in self._current:
            self.close()
            scratch = self.enter_context(Scratch())
            self._current = {shoot: Tracer(shoot.occluders, self._settings, self._device, scratch)}
        return self._current[shoot]
