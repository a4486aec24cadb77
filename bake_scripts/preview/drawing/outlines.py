"""Drawing meshes unlit, where all that matters is what they cover."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from gpu.types import GPUShader
from mathutils import Matrix

from .camera import View
from .device import build_shader, drawing, shader_source
from .shapes import VERTEX_INPUTS, Model


def outline_shader(
    fragment: str, cutout: bool, constants: dict[str, str], defines: Sequence[str] = (), **more: Any
) -> GPUShader:
    """For `draw_cutouts` if `cutout`, or else for `draw_faces`."""
    return build_shader(
        shader_source("viewport/placement.glsl", "viewport/outline.vert"),
        shader_source(*["viewport/alpha.glsl"] * cutout, fragment),
        inputs=VERTEX_INPUTS if cutout else {"position": "VEC3"},
        smooth={"uv": "VEC2"} if cutout else {},
        flat=dict.fromkeys(["handedness", *["shuffle"] * cutout], "FLOAT"),
        constants={"view_projection": "MAT4", **constants},
        blocks={"material": "MaterialBlock"} if cutout else {},
        samplers=dict.fromkeys(["placements", *["alpha_texture"] * cutout], "FLOAT_2D"),
        defines=dict.fromkeys([*defines, *["CUTOUT"] * cutout], 1),
        **more,
    )


def draw_faces(shader: GPUShader, matrix: Matrix, models: Sequence[Model], with_cutouts: bool) -> None:
    """The solid faces and, if asked, those with cutouts as if they were solid too."""
    shader.bind()
    shader.uniform_float("view_projection", matrix)
    for model in models:
        shader.uniform_sampler("placements", model.placements)
        if model.shape.solid:
            model.shape.solid.draw_instanced(shader, instance_count=model.count)
        for submesh in model.shape.holed if with_cutouts else ():
            submesh.batch.draw_instanced(shader, instance_count=model.count)


def draw_cutouts(shader: GPUShader, matrix: Matrix, models: Sequence[Model]) -> None:
    shader.bind()
    shader.uniform_float("view_projection", matrix)
    for model in models:
        for submesh in model.shape.holed:
            shader.uniform_sampler("placements", model.placements)
            shader.uniform_block("material", submesh.material.block)
            shader.uniform_sampler("alpha_texture", submesh.material.textures["alpha_texture"])
            submesh.batch.draw_instanced(shader, instance_count=model.count)


def erase(whole: Sequence[Model], holes: Sequence[Model], view: View, background: Sequence[float]) -> None:
    """Clear the color and the depth under some models, and under the holes of others."""
    with drawing("ALWAYS"):
        if whole:
            draw_faces(_eraser(False, background), view.matrix, whole, with_cutouts=True)
        if holes:
            draw_cutouts(_eraser(True, background), view.matrix, holes)


def _eraser(cutout: bool, background: Sequence[float]) -> GPUShader:
    shader = _erase_shader(cutout)
    shader.bind()
    shader.uniform_float("background", (*background, 1))
    return shader


@cache
def _erase_shader(cutout: bool) -> GPUShader:
    return outline_shader("viewport/erase.frag", cutout, {"background": "VEC4"}, writes_depth=True)
