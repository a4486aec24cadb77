"""The texture assets of one export, each made once however many materials use it."""

from collections.abc import Callable, Hashable
from pathlib import PurePosixPath

import bpy
import numpy as np

from ....blender.materials.node_search import ImageTexture
from ....blender.materials.pbr import PbrInput
from ....core.common.safe_files import UniqueNames
from ....core.common.vectors import Floats
from ...textures.pixels import Picture, channel_pixels, left_out, plain_image, srgb_pixels
from .assets import Place, UnityAsset, texture_asset


class Textures:
    def __init__(self, model: Place, warnings: list[str]) -> None:
        self.assets: dict[Hashable, UnityAsset] = {}
        self._model, self._warnings, self._names = model, warnings, UniqueNames()
        self._images: dict[tuple[bpy.types.Image, int], bpy.types.Image | None] = {}

    def add(self, key: Hashable, name: str, role: str, make: Callable[[], Picture], wrap: int = 0) -> str:
        """The GUID of the texture with this key, which is made if it is new."""
        if key not in self.assets:
            picture = make()
            place = self._model.beside(f"Textures/{self._names.claim(name)}{picture.suffix}")
            self.assets[key] = texture_asset(place, picture.content, picture.side, role, wrap)
        return self.assets[key].place.guid

    def image(self, texture: ImageTexture | None, tile: int) -> bpy.types.Image | None:
        """None for no texture, and for one whose file is missing."""
        if texture is None:
            return None
        key = texture.image, tile
        if key not in self._images:
            self._images[key] = plain_image(*key)
            if not self._images[key]:
                self._warnings.append(left_out(texture.image.name))
        return self._images[key]

    def values(self, source: PbrInput, tile: int) -> Floats | float:
        """(height, width, 1) of an input's texture, without its factor; 1 if it has none."""
        image = self.image(source.texture, tile)
        return channel_pixels(image, source.texture) if image and source.texture else 1.0

    def colors(self, source: PbrInput, tile: int) -> Floats:
        """(height, width, 3) in sRGB; white if the input has no texture."""
        image = self.image(source.texture, tile)
        return srgb_pixels(image)[..., :3] if image else np.ones((1, 1, 3), np.float32)


def image_name(texture: ImageTexture, tile: int) -> str:
    path = PurePosixPath(texture.image.name.replace("/", "_").replace(".<UDIM>", ""))
    stem = path.stem if path.suffix.lower() in bpy.path.extensions_image else path.name
    return f"{stem}_{tile}" if texture.image.source == "TILED" else stem


def texture_key(source: PbrInput, tile: int) -> Hashable:
    return source.texture and (source.texture.image, source.texture.channel, source.texture.extension, tile)
