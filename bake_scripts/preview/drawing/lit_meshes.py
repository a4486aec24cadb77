"""Drawing lit meshes into whatever frame buffer is bound."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from gpu.types import GPUShader, GPUTexture

from ...core.maps.occlusion_map import AO_PER_OFFSET
from .camera import View
from .device import blank_texture, build_shader, drawing, shader_source
from .lighting import SHADING_BLOCKS, SHADING_DEFINES, SHADING_FILES, Lighting
from .materials import MATERIAL_DEFINES, MATERIAL_SAMPLERS
from .shapes import VERTEX_INPUTS, Model

LIVE_SAMPLERS = ("live_seen", "live_possible")


def mesh_shader(
    fragment: str, constants: dict[str, str], samplers: Sequence[str] = (), **more: Any
) -> GPUShader:
    """A shader on viewport/mesh.vert, which `bind` and `draw_submeshes` can feed."""
    shared = (*SHADING_FILES, "viewport/surface.glsl")
    return build_shader(
        shader_source(*shared, "viewport/placement.glsl", "viewport/mesh.vert"),
        shader_source(*shared, "viewport/alpha.glsl", "viewport/normal.glsl", fragment),
        inputs=VERTEX_INPUTS,
        smooth=dict.fromkeys(
            ("world_position", "object_normal", "base_color", "plain_light", "bent_light"), "VEC3"
        )
        | dict.fromkeys(("material_tangent", "baked_tangent", "baked_color", "both_uvs"), "VEC4"),
        flat=dict.fromkeys(("normal_x", "normal_y", "normal_z"), "VEC3") | {"handedness": "FLOAT"},
        constants={"view_projection": "MAT4", "eye": "VEC4", **constants},
        blocks={**SHADING_BLOCKS, "material": "MaterialBlock"},
        samplers=dict.fromkeys(("placements", "map_texture", *MATERIAL_SAMPLERS, *samplers), "FLOAT_2D"),
        defines=SHADING_DEFINES | MATERIAL_DEFINES | {"AO_PER_OFFSET": AO_PER_OFFSET},
        **more,
    )


@cache
def _lit_shader() -> GPUShader:
    samplers = ("height_texture", *LIVE_SAMPLERS)
    return mesh_shader(
        "viewport/mesh.frag", {"screen": "VEC4", "opacity": "FLOAT"}, samplers, writes_depth=True
    )


def bind(shader: GPUShader, view: View, lighting: Lighting) -> None:
    shader.bind()
    shader.uniform_float("view_projection", view.matrix)
    shader.uniform_float("eye", view.eye)
    shader.uniform_block("lighting", lighting.block)


def draw_submeshes(shader: GPUShader, models: Iterable[Model], samplers: Sequence[str]) -> None:
    """The loop that runs for every frame: it uploads nothing, and binds only the textures that change."""
    bound: dict[str, GPUTexture] = {}
    for model in models:
        shader.uniform_sampler("placements", model.placements)
        for submesh in model.shape.submeshes:
            shader.uniform_block("material", submesh.material.block)
            for name in samplers:
                if (texture := submesh.material.textures[name]) is not bound.get(name):
                    shader.uniform_sampler(name, texture)
                    bound[name] = texture
            submesh.batch.draw_instanced(shader, instance_count=model.count)


def draw_models(
    models: Iterable[Model],
    view: View,
    lighting: Lighting,
    live: Sequence[GPUTexture] = (),
    depth_bias: float = 0.0,
    opacity: float = 1.0,
) -> None:
    """Draw in linear light. `live` is `Live.sums`, which replace the maps. `depth_bias` is in pixels."""
    shader = _lit_shader()
    bind(shader, view, lighting)
    shader.uniform_float("screen", (*view.size, depth_bias, bool(live)))
    shader.uniform_float("opacity", opacity)
    shader.uniform_sampler("height_texture", lighting.heights)
    for name, texture in zip(LIVE_SAMPLERS, live or [blank_texture()] * 2, strict=True):
        shader.uniform_sampler(name, texture)
    with drawing(blend="ALPHA" if opacity < 1 else "NONE"):
        draw_submeshes(shader, models, ("map_texture", *MATERIAL_SAMPLERS))
