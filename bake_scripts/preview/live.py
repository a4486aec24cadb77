"""Directional AO with no bake: each pixel counts the parallel lights that reach it, a few at a time."""

import math
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np
from gpu.types import GPUBatch, GPUShader, GPUTexture

from ..maps.directions import fibonacci_sphere
from ..maps.vectors import Floats, length
from ..settings import BakeSettings
from .camera import View
from .device import Target, build_shader, drawing, new_batch, new_block, shader_source
from .lighting import Lighting
from .meshes import bind, draw_pieces, mesh_shader
from .shadows import MAP_SIZE, TILES, TILES_ACROSS, draw_depth, light_matrix, new_atlas
from .shapes import Model

LIGHT_COUNT = 512
FEWEST_LIGHTS = 4
"""In one step: enough to reach every side of an object."""
MAX_PIXELS = 4_000_000
LIFT = 0.12
"""How far a point is raised off its face, in texels of the depth map."""
SURVEY_SIZE = (48, 48)
POINT_FORMATS = ("RGBA32F", "RGBA16F", "RGBA16F")
NO_GROUND = 3e38
CUBE = np.array(list(product((-1, 1), repeat=3)))


@dataclass(frozen=True, eq=False)
class Group:
    """Models that see the same occluders."""

    receivers: Sequence[Model]
    occluders: Sequence[Model]
    ground: float = NO_GROUND
    """The height of the ground plane."""

    @cached_property
    def receiver_box(self) -> Floats:
        return _box(self.receivers)

    @cached_property
    def whole_box(self) -> Floats:
        return _box([*self.receivers, *self.occluders])


def _box(models: Sequence[Model]) -> Floats:
    points = np.concatenate([model.points(limit=0) for model in models])
    return np.where(CUBE > 0, points.max(axis=0), points.min(axis=0))


@cache
def light_order() -> Floats:
    """Each light is the farthest from those before it, so that an unfinished picture is lit evenly too."""
    directions = fibonacci_sphere(LIGHT_COUNT)
    order, nearest = [0], directions @ directions[0]
    for _ in range(LIGHT_COUNT - 1):
        order.append(int(nearest.argmin()))
        nearest = np.maximum(nearest, directions @ directions[order[-1]])
    return directions[order]


class Live:
    """The occlusion of one view. Its GPU memory goes when it does."""

    def __init__(self, view_size: tuple[int, int]) -> None:
        self.view_size = view_size
        shrink = max(1.0, math.sqrt(view_size[0] * view_size[1] / MAX_PIXELS))
        size = (math.ceil(view_size[0] / shrink), math.ceil(view_size[1] / shrink))
        self._points = Target(size, POINT_FORMATS)
        self._survey = Target(SURVEY_SIZE, POINT_FORMATS)
        self._sums = Target(size, ("RGBA16F", "RGBA16F"), depth=False)
        self._atlas = new_atlas()
        self._waiting: deque[tuple[int, Group, int]] = deque()
        """Each unfinished group's number, the group, and how many lights it has had."""
        self._lights_per_step = TILES

    @property
    def sums(self) -> list[GPUTexture]:
        return self._sums.colors

    @property
    def converged(self) -> bool:
        return not self._waiting

    def restart(
        self, groups: Sequence[Group], view: View, lighting: Lighting, settings: BakeSettings
    ) -> None:
        """Forget the sums, because the view or the scene has changed."""
        self._settings = settings
        for target in (self._points, self._survey):
            with target.bound(clear=True):
                _draw_points(groups, view, lighting)
        with self._sums.bound(clear=True):
            self._waiting = deque((number, group, 0) for number, group in enumerate(groups, 1))
        self._in_view = self._survey.read().reshape(-1, 4)

    def refine(self, seconds: float = math.inf) -> None:
        """Add lights for about that long, and always some."""
        deadline = time.perf_counter() + seconds
        while self._waiting:
            began = time.perf_counter()
            number, group, done = self._waiting.popleft()
            frames = self._frames(number, group)
            count = min(self._lights_per_step, TILES // len(frames), LIGHT_COUNT - done)
            self._add_lights(number, group, frames, range(done, done + count))
            if done + count < LIGHT_COUNT:
                self._waiting.append((number, group, done + count))
            self._sums.read((1, 1))  # the GPU works on its own until it is asked for something
            now = time.perf_counter()
            self._lights_per_step = int(np.clip(count * seconds / (now - began), FEWEST_LIGHTS, TILES))
            if now + (now - began) > deadline:
                return

    def _frames(self, number: int, group: Group) -> list[Floats]:
        """The boxes that each light's maps hold. In a large scene, a close-up keeps contact shadows."""
        seen = self._in_view[self._in_view[:, 3] == number, :3]
        if len(seen) > 16:
            centre = np.median(seen, axis=0)
            reach = np.percentile(np.abs(seen - centre), 75, axis=0) * 1.5
            if 0 < length(reach) * 4 < length(np.ptp(group.receiver_box, axis=0)):
                return [centre + CUBE * reach, group.receiver_box]
        return [group.receiver_box]

    def _add_lights(self, number: int, group: Group, frames: list[Floats], lights: range) -> None:
        directions, matrices = np.zeros((TILES, 4)), np.zeros((TILES, 4, 4))
        directions[: len(lights), :3] = light_order()[lights]
        with self._atlas.bound(clear=True):
            for (index, light), (level, box) in product(enumerate(lights), enumerate(frames)):
                tile = len(frames) * index + level
                matrices[tile] = light_matrix(directions[index, :3], box, group.whole_box)
                threshold = ((light + 1) * (5**0.5 - 1) / 2) % 1 if self._settings.cutouts else None
                draw_depth(tile, matrices[tile], group.occluders, threshold, self._settings.ignore_backfaces)
        counts = (len(lights), len(frames), number, group.ground)
        block = new_block(matrices.transpose(0, 2, 1), directions, counts)
        shader, everywhere = _gather_shader()
        with self._sums.bound(), drawing("NONE", "ADDITIVE_PREMULT"):
            shader.bind()
            shader.uniform_block("lights", block)
            shader.uniform_sampler("depth_maps", self._atlas.depth)
            for name, texture in zip(("points", "normals", "faces"), self._points.colors, strict=True):
                shader.uniform_sampler(name, texture)
            everywhere.draw(shader)


@cache
def _points_shader() -> GPUShader:
    return mesh_shader(
        "viewport/points.frag", {"group": "FLOAT"}, outputs=("point", "point_normal", "point_face")
    )


def _draw_points(groups: Sequence[Group], view: View, lighting: Lighting) -> None:
    shader = _points_shader()
    bind(shader, view, lighting)
    with drawing():
        for number, group in enumerate(groups, 1):
            shader.uniform_float("group", number)
            draw_pieces(shader, group.receivers, ("map_texture", "alpha_texture"))


@cache
def _gather_shader() -> tuple[GPUShader, GPUBatch]:
    shader = build_shader(
        shader_source("viewport/fill.vert"),
        shader_source("lighting.glsl", "viewport/gather.frag"),
        inputs={"position": "VEC2"},
        outputs=("seen", "possible"),
        blocks={"lights": "Lights"},
        samplers={**dict.fromkeys(("points", "normals", "faces"), "FLOAT_2D"), "depth_maps": "DEPTH_2D"},
        defines={"MAP_SIZE": MAP_SIZE, "TILES_ACROSS": TILES_ACROSS, "LIFT": LIFT},
    )
    return shader, new_batch({"position": np.array([(-1, -1), (3, -1), (-1, 3)])})
