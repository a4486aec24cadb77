"""Drawing shaded particles as spheres, in the preview's lighting."""

from functools import cache
from typing import Any

import numpy as np
from gpu.types import GPUBatch, GPUShader
from mathutils import Matrix

from ...preview.drawing.camera import View
from ...preview.drawing.device import build_shader, drawing, new_batch, new_texture, shader_source
from ...preview.drawing.lighting import SHADING_BLOCKS, SHADING_DEFINES, SHADING_FILES, Lighting
from ...preview.drawing.lit_meshes import bind
from .attributes import BENT_NORMAL, COLOR, FACTOR, OFFSET, RADIUS, read_attribute

PER_ROW = 4096  # at three texels each, within the 16384 that every GPU takes
DEPTH_BIAS_OVER_MESHES = 2.0  # radii towards the eye, to get in front of each instance's own mesh


class Spheres:
    """The results in a mesh or a point cloud, on the GPU."""

    def __init__(self, data: Any, over_meshes: bool = False) -> None:
        self._depth_bias = DEPTH_BIAS_OVER_MESHES if over_meshes else 0.0
        factors = read_attribute(data, FACTOR)
        self.count = len(factors)
        width = min(self.count, PER_ROW)
        texels = np.zeros((-(-self.count // width) * width, 3, 4), np.float32)
        placed, albedos, openings = texels[: self.count].swapaxes(0, 1)
        placed[:, :3] = read_attribute(data, "position") + read_attribute(data, OFFSET)
        placed[:, 3] = read_attribute(data, RADIUS)
        albedos[:] = read_attribute(data, COLOR) / np.maximum(factors, 1e-6)[:, None]
        openings[:, :3], openings[:, 3] = read_attribute(data, BENT_NORMAL), factors
        self._texture = new_texture(texels.reshape(-1, 3 * width, 4), "RGBA32F")
        self._square = _square()

    def draw(self, matrix: Matrix, view: View, lighting: Lighting) -> None:
        """In linear light, into whatever frame buffer is bound."""
        shader = _shader()
        bind(shader, view, lighting)
        # Vulkan has no room for it as a constant.
        placement = new_texture(np.array(matrix).T[None], "RGBA32F")
        shader.uniform_sampler("placement", placement)
        shader.uniform_float("view_width", view.size[0])
        shader.uniform_float("depth_bias", self._depth_bias)
        shader.uniform_sampler("particles", self._texture)
        with drawing():
            self._square.draw_instanced(shader, instance_count=self.count)


def _square() -> GPUBatch:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)
    return new_batch({"corner": corners}, np.array([(0, 1, 2), (0, 2, 3)]))


@cache
def _shader() -> GPUShader:
    return build_shader(
        shader_source("viewport/sphere.vert"),
        shader_source(*SHADING_FILES, "viewport/sphere.frag"),
        inputs={"corner": "VEC2"},
        smooth={"offset": "VEC3"},
        flat={"sphere": "VEC4", "albedo": "VEC3", "opening": "VEC4"},
        constants={"view_projection": "MAT4", "eye": "VEC4", "view_width": "FLOAT", "depth_bias": "FLOAT"},
        blocks=SHADING_BLOCKS,
        samplers={"particles": "FLOAT_2D", "placement": "FLOAT_2D"},
        defines=SHADING_DEFINES,
        writes_depth=True,
    )
