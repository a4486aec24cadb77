"""Materials for our own shader, which URP and the Built-in pipeline share."""

from collections.abc import Callable

import numpy as np

from ...scene.arrays import read_pixels
from ...scene.looks import DEFAULT_CUTOFF, Input, Look
from ..model import Finish
from ..pictures import Picture, is_srgb, original_file, png, stack
from .assets import SHADER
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


def lit_material(finish: Finish, look: Look, map_guid: str, textures: Textures) -> MaterialFile:
    source = FROM_VERTICES if finish.vertex_map else finish.channel if finish.sheet else NO_MAP
    material = MaterialFile(SHADER.guid, terms=("lit", finish.space, str(source), map_guid[:8] or "-"))
    material.textures = own_textures(look, finish.texture_tile, textures)
    if map_guid:
        material.textures["_DirectionalAO"] = Slot(map_guid)
    if mask := _mask(look, finish.texture_tile, textures):
        material.textures["_MaskMap"] = mask
    brightest = max(float(look.emission.factor.max()), 1.0)
    material.emits = bool(look.emission.factor.any())
    material.colors = {
        "_Color": srgba(look.color.factor, look.alpha.value),
        "_EmissionColor": srgba(look.emission.factor / brightest),
    }
    material.floats = {
        "_MapSource": source or 0,
        "_MapSpace": SPACE_NUMBERS[finish.space],
        "_VertexTint": look.vertex_tint,
        "_BumpScale": look.normal.value,
        "_Metallic": look.metallic.value,
        "_Smoothness": 1 if mask else 1 - look.roughness.value,
        "_EmissionStrength": brightest,
        "_AlphaClip": look.cutoff is not None,
        "_Cutoff": DEFAULT_CUTOFF if look.cutoff is None else look.cutoff,
        "_Transparent": look.blended,
        "_DstBlend": ONE_MINUS_SOURCE_ALPHA * look.blended,
        "_ZWrite": not look.blended,
        "_Cull": CULL_OFF if look.double_sided else CULL_BACK,
    }
    if look.blended:
        material.keywords, material.queue = ["_SURFACE_TYPE_TRANSPARENT"], TRANSPARENT_QUEUE
        material.render_type = "Transparent"
    elif look.cutoff is not None:
        material.keywords, material.queue = ["_ALPHATEST_ON"], ALPHA_TEST_QUEUE
        material.render_type = "TransparentCutout"
    return material


def own_textures(look: Look, tile: int, textures: Textures) -> dict[str, Slot]:
    """The base colour, normal and emission maps that the material has, by our shader's names for them."""
    slots = {
        "_MainTex": _color(look.color, look.alpha, tile, textures),
        "_BumpMap": _normal(look.normal, tile, textures),
        "_EmissionMap": look.emission.factor.any()
        and _color(look.emission, Input(np.ones(3)), tile, textures),
    }
    return {name: slot for name, slot in slots.items() if slot}


def _color(color: Input, alpha: Input, tile: int, textures: Textures) -> Slot | None:
    image, alpha_image = (textures.image(each.texture, tile) for each in (color, alpha))

    def make() -> Picture:
        # Our shader reads alpha only where the material is transparent.
        own_alpha = alpha_image == image and alpha.texture.channel == 3 if alpha.texture else alpha.value == 1
        original = image and own_alpha and is_srgb(image) and original_file(image)
        return original or png(stack(textures.colors(color, tile), textures.values(alpha, tile)))

    return _slot([color, alpha], "", "color", make, tile, textures, alpha.value == 1)


def _normal(normal: Input, tile: int, textures: Textures) -> Slot | None:
    image = textures.image(normal.texture, tile)
    return _slot(
        [normal], "", "normal", lambda: original_file(image) or png(read_pixels(image)), tile, textures
    )


def _mask(look: Look, tile: int, textures: Textures) -> Slot | None:
    def make() -> Picture:
        smoothness = 1 - textures.values(look.roughness, tile) * look.roughness.value
        return png(stack(textures.values(look.metallic, tile), 1.0, 1.0, smoothness))

    return _slot([look.roughness, look.metallic], "_mask", "data", make, tile, textures, look.roughness.value)


def _slot(
    inputs: list[Input],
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
    key = role, factor, *(texture_key(each, tile) for each in inputs)
    return Slot(textures.add(key, image_name(texture, tile) + ending, role, make), texture.matrix)
