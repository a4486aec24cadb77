"""The gray occlusion texture, for materials with one slot that the artist may have filled already."""

from typing import NamedTuple

import bpy
import numpy as np

from ...blender.data.arrays import read_pixels
from ...core.common.vectors import Floats
from ..model.exported_model import MapTile
from .map_conversion import tile_pixels
from .pixels import darker, image_from, png


class OwnOcclusion(NamedTuple):
    """The artist's texture, where it lies on the map's UVs."""

    content: bytes
    channel: int = 0
    strength: float = 1.0


def occlusion_png(tile: MapTile, own: OwnOcclusion | None = None) -> bytes:
    ao = tile_pixels(tile)[..., 3:]
    values = own and _decoded(own)
    if values is not None:
        ao = darker(ao, values)
    return png(ao).content


def displaced(material: str) -> str:
    return f'The occlusion texture of "{material}" lies on other UVs than the map, which took its slot.'


def _decoded(own: OwnOcclusion) -> Floats | None:
    image = image_from(own.content, "occlusion")
    image.colorspace_settings.is_data = True
    values = read_pixels(image)[..., own.channel, None] if image.size[0] else None
    bpy.data.images.remove(image)
    return None if values is None else 1 + np.float32(own.strength) * (values - 1)
