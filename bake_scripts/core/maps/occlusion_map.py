"""From reconstructed occlusion to the images of a map."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..common.vectors import Floats, Ints, dot_planes, length, unit_planes
from ..images.formats import quantise
from ..sampling.field import OcclusionField
from ..sampling.occlusion import moments
from ..uv.texel_map import TexelMap
from .encoding import Encoding
from .painting import paint
from .seams import stitch
from .spaces import MapSpace

OFFSET_STEP = 1e-4
AO_PER_OFFSET = 2.0
"""How A grows as the normal leans along the residual: 2.36 beside a wall, less under an overhang."""


@dataclass(frozen=True, eq=False)
class OcclusionMap:
    texel_map: TexelMap
    field: OcclusionField
    normals: Floats
    """(3, blocks, size * size), the normals that were traced with."""
    offsets: Ints | None
    """What normal maps add to them, in steps of OFFSET_STEP."""
    encoding: Encoding

    def image(self, dtype: DTypeLike) -> NDArray[Any]:
        """The finished map, (height, width, 4)."""
        frames = MapSpace(self.texel_map, self.encoding)

        def shade(chunk: slice) -> tuple[Floats, Floats]:
            moment, ao = self._evaluate(chunk)
            return frames.from_world(moment, chunk), ao

        image, covered = paint(self._seen, shade, dtype)
        stitch(image, covered, self._seen, self.encoding)
        return image

    def passes(self, dtype: DTypeLike) -> Iterator[tuple[str, NDArray[Any]]]:
        """The positive sky, negative sky and AO that composite to the map, as opaque grey or RGB images."""

        def shade(chunk: slice) -> tuple[Floats, Floats]:
            moment, ao = self._evaluate(chunk)
            return moment, np.sqrt(dot_planes(moment, moment)) / np.maximum(ao, 1e-6)

        # Kept as a share of A, so that the skies stay positive where stitching has changed A.
        focus = paint(self._seen, shade, np.uint8)[0][..., 3:] / np.float32(255)
        image = self.image(np.float32)
        ao, direction = image[..., 3:], image[..., :3] * 2 - 1
        direction *= focus / np.maximum(length(direction)[..., None], 1e-6)
        for name, sky in (("positive", direction), ("negative", -direction), ("ao", np.float32(1))):
            colors = quantise(np.ones(image.shape, np.float32), dtype)
            colors[..., :3] = quantise(ao * (1 + sky) / 2, dtype)
            yield name, colors

    @cached_property
    def _seen(self) -> TexelMap:
        """Less the buried charts, which become padding. A piece that is shut in on all sides stays black."""
        piece, blocks = self.texel_map.charts.piece, self.texel_map.blocks
        buried = np.isin(blocks.chart, self.field.hidden_charts)
        dropped = np.isin(piece[blocks.chart[buried]], piece[blocks.chart[~buried]])[:, None]
        samples = np.flatnonzero(buried)[:, None] * blocks.size**2 + blocks.square(blocks.size)
        if (stacked := self.texel_map.stacked) is not None and not buried.all():
            # Its black must not be averaged into a visible face on the same texels.
            dropped = dropped | stacked.take(blocks.image_indices(buried, self.texel_map.width), mode="clip")
        return self.texel_map.without(samples[np.broadcast_to(dropped, samples.shape)])

    def _evaluate(self, chunk: slice) -> tuple[Floats, Floats]:
        values, normals = self.field.evaluate(chunk), self.normals[:, chunk]
        residual, ao = values[:3], values[3]
        if self.offsets is not None:
            ao, normals = leaned(residual, ao, normals, self.offsets[:, chunk] * np.float32(OFFSET_STEP))
        ao = ao.clip(0, 1)
        return moments(residual, ao, normals), ao


def leaned(residuals: Floats, ao: Floats, normals: Floats, offsets: Floats) -> tuple[Floats, Floats]:
    """A and the normal once a normal map has added its offsets. Vectors are planes, (3, ...)."""
    mapped = unit_planes(normals + offsets)
    return ao + AO_PER_OFFSET * dot_planes(residuals, mapped - normals * dot_planes(mapped, normals)), mapped
