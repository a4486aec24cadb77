"""FBX links an image straight to an input, so factors and channels must be worked into the pixels."""

import bpy

from ...blender.data.arrays import read_pixels
from ...blender.materials.node_search import feeder, sole_principled
from ...blender.materials.pbr import PbrInput, PbrMaterial
from ...blender.materials.surface_inputs import COLOR, EMISSION, NORMAL
from ...core.common.vectors import Floats
from ...core.images.srgb import to_linear
from ..textures.pixels import channel_pixels, plain_image, srgb_pixels
from .wiring import TexturePlace, wire


def link_images_directly(material: bpy.types.Material, pbr: PbrMaterial, tile: int) -> None:
    """Change a private material, of which `pbr` is an exact reading."""
    shader = sole_principled(material)
    if not shader:
        return
    for name, source in pbr.inputs.items():
        is_direct = name == NORMAL or not shader.inputs[name].is_linked or feeder(shader, name, "TEX_IMAGE")
        is_tiled = source.texture and source.texture.image.source == "TILED"
        if not is_direct or is_tiled:
            texture = source.texture
            place = TexturePlace(texture.uv_layer, texture.matrix) if texture else TexturePlace("")
            wire(material, material.name, {name: _pixels(name, source, tile)}, place)


def _pixels(name: str, source: PbrInput, tile: int) -> Floats:
    image = source.texture and plain_image(source.texture.image, tile)
    if not (source.texture and image):
        return source.factor
    if name == NORMAL:
        return read_pixels(image)[..., :3]
    is_color = name in (COLOR, EMISSION)
    pixels = to_linear(srgb_pixels(image)[..., :3]) if is_color else channel_pixels(image, source.texture)
    return pixels * source.factor.astype(pixels.dtype)
