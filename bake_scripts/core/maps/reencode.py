"""A baked map in another space or with other axes, with no new rays."""

from collections.abc import Sequence

import numpy as np

from ..common.vectors import Floats
from ..geometry.part import Part
from ..uv.texel_map import TexelMap
from .encoding import Encoding
from .painting import paint
from .seams import stitch
from .spaces import MapSpace


def reencode(pixels: Floats, parts: Sequence[Part], source: Encoding, target: Encoding) -> Floats:
    """`pixels` and the result are (height, width, 4). The parts need tangents for tangent space."""
    if source.space == target.space:
        return np.dstack([target.encode(source.decode(pixels[..., :3])), pixels[..., 3]])
    height, width = pixels.shape[:2]
    texel_map = TexelMap(parts, width, height)
    old, new = MapSpace(texel_map, source), MapSpace(texel_map, target)
    texels = pixels.reshape(-1, 4)

    def shade(chunk: slice) -> tuple[Floats, Floats]:
        colors = texels.take(texel_map.blocks.image_indices(chunk, width), axis=0, mode="clip").transpose(
            2, 0, 1
        )
        return new.from_world(old.to_world(np.ascontiguousarray(colors[:3]) * 2 - 1, chunk), chunk), colors[3]

    image, covered = paint(texel_map, shade, np.float32)
    stitch(image, covered, texel_map, target)
    return image
