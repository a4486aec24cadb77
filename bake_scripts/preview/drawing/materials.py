"""A material and a map as the `material` block and the textures of the mesh shaders."""

from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import gpu
import numpy as np
from gpu.types import GPUTexture

from ...bake.settings import SPACES
from ...blender.data.image_files import file_of, packed_tile, read_image
from ...blender.data.stored_maps import StoredMap
from ...blender.materials.node_search import ImageTexture
from ...blender.materials.pbr import PbrMaterial
from ...core.images.srgb import to_linear
from ...core.maps.encoding import Encoding
from .device import blank_texture, new_block, new_texture, numbered

CLAY_ALBEDO, CLAY_ROUGHNESS = 0.6, 0.5
MAP_KINDS = ("none", "texture", "vertex", "vertex-occlusion")
MATERIAL_DEFINES = {
    **numbered("MAP", MAP_KINDS),
    **numbered("SPACE", SPACES),
    "CLAY_ALBEDO": CLAY_ALBEDO,
    "CLAY_ROUGHNESS": CLAY_ROUGHNESS,
}
MATERIAL_SAMPLERS = ("color_texture", "alpha_texture", "roughness_texture", "normal_texture")

TileCache = dict[tuple[int, int], GPUTexture | None]
"""UDIM tiles that have been read, by their image's session_uid and their number."""


def material_textures(pbr: PbrMaterial) -> dict[str, ImageTexture]:
    """By sampler."""
    inputs = (pbr.color, pbr.alpha, pbr.roughness, pbr.normal)
    return {name: each.texture for name, each in zip(MATERIAL_SAMPLERS, inputs, strict=True) if each.texture}


class GpuMaterial:
    """It holds nothing of Blender's data, so undo cannot leave it dangling."""

    def __init__(
        self, pbr: PbrMaterial, stored: StoredMap | None, tiles: tuple[int, int], cache: TileCache
    ) -> None:
        """`tiles` are the UDIM numbers in the material's UVs and in the map's."""
        found = {name: _texture(each.image, tiles[0], cache) for name, each in material_textures(pbr).items()}
        kind = stored.record.target if stored else "none"
        if stored and stored.image:
            found["map_texture"] = _texture(stored.image, tiles[1], cache)
            kind = kind if found["map_texture"] else "none"
        encoding = stored.record.encoding if stored else Encoding()
        decoding = np.eye(4)
        decoding[:3, :3] = encoding.matrix  # read by columns, so this is the transpose, which undoes it
        self.block = new_block(
            decoding,
            [*pbr.color.factor, pbr.alpha.value],
            [
                MAP_KINDS.index(kind),
                list(SPACES).index(encoding.space),
                bool(stored and stored.record.repeats),
                0,
            ],
            [pbr.roughness.value, pbr.normal.value, pbr.cutoff or 0, 0],
            [bool(found.get(name)) for name in MATERIAL_SAMPLERS],
            _channel_mask(pbr.alpha.texture),
            _channel_mask(pbr.roughness.texture),
        )
        self.textures = {
            name: found.get(name) or blank_texture() for name in (*MATERIAL_SAMPLERS, "map_texture")
        }
        self.has_holes = pbr.alpha.value < 1 or bool(found.get("alpha_texture"))


def _channel_mask(texture: ImageTexture | None) -> list[bool]:
    return [channel == ((texture and texture.channel) or 0) for channel in range(4)]


def _texture(image: bpy.types.Image, tile: int, cache: TileCache) -> GPUTexture | None:
    """None for a file or a tile that is missing."""
    if image.source != "TILED":
        return gpu.texture.from_image(image) if image.size[0] else None
    key = (image.session_uid, tile)
    if key not in cache:
        cache[key] = _read_tile(image, tile)
    return cache[key]


def _read_tile(image: bpy.types.Image, tile: int) -> GPUTexture | None:
    """Blender shows Python only the first tile's pixels."""
    path = file_of(image, tile)
    with TemporaryDirectory() as folder:
        if content := packed_tile(image, tile):
            path = Path(folder, f"tile{path.suffix}")
            path.write_bytes(content)
        if not path.is_file():
            return None
        pixels = read_image(path)
    if image.colorspace_settings.name == "sRGB":
        pixels[..., :3] = to_linear(pixels[..., :3])
    return new_texture(pixels)
