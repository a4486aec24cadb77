"""The surface point under each pixel of a view, and the light that it has gathered."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import gpu
import numpy as np
from gpu.types import GPUBatch, GPUShader

from ...core.common.vectors import Floats
from ..drawing.camera import View
from ..drawing.device import RenderTarget, build_shader, drawing, new_batch, new_block, shader_source
from ..drawing.lighting import Lighting
from ..drawing.lit_meshes import bind, draw_submeshes, mesh_shader
from .depth_maps import TILES, TILES_ACROSS, DepthMaps
from .occluder_groups import LiveGroup

MAX_PIXELS = 4_000_000
SURVEY_SIZE = (48, 48)
POINT_FORMATS = ("RGBA32F", "RGBA16F", "RGBA16F")

Rectangle = tuple[int, int, int, int]
"""Left, bottom, width and height, in pixels."""


@dataclass(frozen=True, eq=False)
class GroupRegion:
    """The part of the view that holds a group."""

    group: LiveGroup
    number: int
    """What marks its pixels."""
    rectangle: Rectangle

    @property
    def area(self) -> int:
        return self.rectangle[2] * self.rectangle[3]


class Gatherer:
    def __init__(self, view_size: tuple[int, int]) -> None:
        shrink = max(1.0, math.sqrt(view_size[0] * view_size[1] / MAX_PIXELS))
        size = (math.ceil(view_size[0] / shrink), math.ceil(view_size[1] / shrink))
        self.sums = RenderTarget(size, ("RGBA16F", "RGBA16F"), depth=False)
        self._points = RenderTarget(size, POINT_FORMATS)
        self._draw: Callable[[RenderTarget], None]

    def restart(self, groups: Sequence[LiveGroup], view: View, lighting: Lighting) -> list[GroupRegion]:
        """Start again. Returns the groups that are in view, the largest first."""
        self._draw = partial(_draw_points, groups, view, lighting)
        self._draw(self._points)
        self.sums.clear()
        regions = [
            GroupRegion(group, number, _around(group.receiver_box, view, self.sums.size))
            for number, group in enumerate(groups, 1)
        ]
        return sorted((region for region in regions if region.area), key=lambda region: -region.area)

    def survey(self) -> Floats:
        """A few points from all over the view, (n, 4): the position and the patch's number."""
        target = RenderTarget(SURVEY_SIZE, POINT_FORMATS)
        self._draw(target)
        return target.read().reshape(-1, 4)

    def gather(
        self, region: GroupRegion, maps: DepthMaps, directions: Floats, levels: int, replace: bool
    ) -> None:
        """Add some lights, which each have `levels` of the maps, to the sums or in their place."""
        padded = np.zeros((TILES, 4))
        padded[: len(directions), :3] = directions
        counts = (len(directions), levels, region.number, region.group.ground)
        block = new_block(maps.matrices.transpose(0, 2, 1), padded, counts)
        shader, everywhere = _gather_shader()
        with self.sums.bound(), drawing("NONE", "NONE" if replace else "ADDITIVE_PREMULT"):
            gpu.state.viewport_set(*region.rectangle)
            shader.bind()
            shader.uniform_block("lights", block)
            shader.uniform_sampler("depth_maps", maps.atlas.depth)
            for name, texture in zip(("points", "normals", "faces"), self._points.colors, strict=True):
                shader.uniform_sampler(name, texture)
            everywhere.draw(shader)


def _around(box: Floats, view: View, size: tuple[int, int]) -> Rectangle:
    clip = np.c_[box, np.ones(len(box))] @ np.array(view.matrix).T
    in_front = clip[:, 3] > 0
    if not in_front.all():
        return (0, 0, *size) if in_front.any() else (0, 0, 0, 0)
    pixels = (clip[:, :2] / clip[:, 3:] + 1) / 2 * size
    left, bottom = (pixels.min(axis=0) - 1).clip(0, size).astype(int).tolist()
    right, top = (pixels.max(axis=0) + 2).clip(0, size).astype(int).tolist()
    return left, bottom, right - left, top - bottom


@cache
def _points_shader() -> GPUShader:
    return mesh_shader(
        "viewport/points.frag", {"group": "FLOAT"}, outputs=("point", "point_normal", "point_face")
    )


def _draw_points(groups: Sequence[LiveGroup], view: View, lighting: Lighting, target: RenderTarget) -> None:
    shader = _points_shader()
    with target.bound(clear=True), drawing():
        bind(shader, view, lighting)
        for number, group in enumerate(groups, 1):
            shader.uniform_float("group", number)
            draw_submeshes(shader, group.receivers, ("map_texture", "alpha_texture"))


@cache
def _gather_shader() -> tuple[GPUShader, GPUBatch]:
    shader = build_shader(
        shader_source("viewport/fill.vert"),
        shader_source("lighting.glsl", "viewport/gather.frag"),
        inputs={"position": "VEC2"},
        outputs=("seen", "possible"),
        blocks={"lights": "Lights"},
        samplers={**dict.fromkeys(("points", "normals", "faces"), "FLOAT_2D"), "depth_maps": "DEPTH_2D"},
        defines={"TILES_ACROSS": TILES_ACROSS},
    )
    return shader, new_batch({"position": np.array([(-1, -1), (3, -1), (-1, 3)])})
