"""Materials for our own shader, which URP and the Built-in pipeline share."""

from collections.abc import Callable

import numpy as np

from ....blender.data.arrays import read_pixels
from ....blender.materials.pbr import DEFAULT_CUTOFF, PbrInput, PbrMaterial
from ...model.exported_model import MaterialVariant
from ...textures.pixels import Picture, is_srgb, occlusion_pixels, original_file, png, stack
from .assets import SHADER, WRAP_MODES
from .material_file import (
    ALPHA_TEST_QUEUE,
    CULL_BACK,
    CULL_OFF,
    ONE_MINUS_SOURCE_ALPHA,
    TRANSPARENT_QUEUE,
    MaterialFile,
    Slot,
    srgba,
)
from .textures import Textures, image_name, texture_key

FROM_VERTICES, NO_MAP = 2, 3
SPACE_NUMBERS = {"tangent": 0, "object": 1}


def lit_material(variant: MaterialVariant, map_guid: str, textures: Textures) -> MaterialFile:
    pbr, source = variant.pbr, _map_source(variant)
    material = MaterialFile(SHADER.guid, terms=("lit", variant.space, str(source), map_guid[:8] or "-"))
    material.textures = own_textures(pbr, variant.texture_tile, textures)
    if map_guid:
        material.textures["_DirectionalAO"] = Slot(map_guid)
    if mask := _mask(pbr, variant.texture_tile, textures):
        material.textures["_MaskMap"] = mask
    if occlusion := _occlusion(pbr.occlusion, variant.texture_tile, textures):
        material.textures["_OcclusionMap"] = occlusion
    brightest = max(float(pbr.emission.factor.max()), 1.0)
    material.emits = bool(pbr.emission.factor.any())
    material.colors = {
        "_Color": srgba(pbr.color.factor, pbr.alpha.value),
        "_EmissionColor": srgba(pbr.emission.factor / brightest),
    }
    for name, slot in material.textures.items():
        channel = dict(variant.texture_channels).get(slot.texture, 0) if slot.texture else 0
        if any(layout := [channel, slot.matrix[0, 1], slot.matrix[1, 0], 0]):
            material.colors[f"{name}_UV"] = layout
        material.terms += (f"{name}{channel}",) * bool(channel)
    material.floats = {
        "_MapSource": source,
        "_MapSpace": SPACE_NUMBERS[variant.space],
        "_VertexTint": pbr.vertex_tint,
        "_BumpScale": pbr.normal.value,
        "_Metallic": pbr.metallic.value,
        "_Smoothness": 1 if mask else 1 - pbr.roughness.value,
        "_EmissionStrength": brightest,
        "_AlphaClip": pbr.cutoff is not None,
        "_Cutoff": DEFAULT_CUTOFF if pbr.cutoff is None else pbr.cutoff,
        "_Transparent": pbr.blended,
        "_DstBlend": ONE_MINUS_SOURCE_ALPHA * pbr.blended,
        "_ZWrite": not pbr.blended,
        "_Cull": CULL_OFF if pbr.double_sided else CULL_BACK,
    }
    if pbr.blended:
        material.keywords, material.queue = ["_SURFACE_TYPE_TRANSPARENT"], TRANSPARENT_QUEUE
        material.render_type = "Transparent"
    elif pbr.cutoff is not None:
        material.keywords, material.queue = ["_ALPHATEST_ON"], ALPHA_TEST_QUEUE
        material.render_type = "TransparentCutout"
    return material


def _map_source(variant: MaterialVariant) -> int:
    """The numbers are stored in users' materials, so channels from UV2 on come after the other sources."""
    if variant.vertex_map or variant.channel is None:
        return FROM_VERTICES if variant.vertex_map else NO_MAP
    return variant.channel + 2 * (variant.channel >= FROM_VERTICES)


def own_textures(pbr: PbrMaterial, tile: int, textures: Textures) -> dict[str, Slot]:
    """The base colour, normal and emission maps that the material has, by our shader's names for them."""
    slots = {
        "_MainTex": _color(pbr.color, pbr.alpha, tile, textures),
        "_BumpMap": _normal(pbr.normal, tile, textures),
        "_EmissionMap": pbr.emission.factor.any()
        and _color(pbr.emission, PbrInput(np.ones(3)), tile, textures),
    }
    return {name: slot for name, slot in slots.items() if slot}


def _color(color: PbrInput, alpha: PbrInput, tile: int, textures: Textures) -> Slot | None:
    image, alpha_image = (textures.image(each.texture, tile) for each in (color, alpha))

    def make() -> Picture:
        # Our shader reads alpha only where the material is transparent.
        own_alpha = alpha_image == image and alpha.texture.channel == 3 if alpha.texture else alpha.value == 1
        original = image and own_alpha and is_srgb(image) and original_file(image)
        return original or png(stack(textures.colors(color, tile), textures.values(alpha, tile)))

    return _slot([color, alpha], "", "color", make, tile, textures, alpha.value == 1)


def _normal(normal: PbrInput, tile: int, textures: Textures) -> Slot | None:
    image = textures.image(normal.texture, tile)
    return _slot(
        [normal], "", "normal", lambda: original_file(image) or png(read_pixels(image)), tile, textures
    )


def _occlusion(source: PbrInput, tile: int, textures: Textures) -> Slot | None:
    def make() -> Picture:
        pixels = occlusion_pixels(source, tile)
        assert pixels is not None
        return png(pixels)

    return _slot([source], "_occlusion", "data", make, tile, textures, source.value)


def _mask(pbr: PbrMaterial, tile: int, textures: Textures) -> Slot | None:
    def make() -> Picture:
        smoothness = 1 - textures.values(pbr.roughness, tile) * pbr.roughness.value
        return png(stack(textures.values(pbr.metallic, tile), 1.0, 1.0, smoothness))

    return _slot([pbr.roughness, pbr.metallic], "_mask", "data", make, tile, textures, pbr.roughness.value)


def _slot(
    inputs: list[PbrInput],
    ending: str,
    role: str,
    make: Callable[[], Picture],
    tile: int,
    textures: Textures,
    factor: float = 1.0,
) -> Slot | None:
    """None if no input has a texture. `factor` is any other number that `make` depends on."""
    texture = next((each.texture for each in inputs if textures.image(each.texture, tile)), None)
    if texture is None:
        return None
    key = role, ending, factor, *(texture_key(each, tile) for each in inputs)
    guid = textures.add(key, image_name(texture, tile) + ending, role, make, WRAP_MODES[texture.extension])
    return Slot(guid, texture.matrix, texture)
