"""From reconstructed occlusion to the images of a map."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .encoding import Encoding
from .frames import Frames
from .images import quantise
from .painting import paint
from .probes import moments
from .reconstruct import Field
from .seams import stitch
from .surface import Surface
from .vectors import Floats, Ints, dot_planes, length, unit_planes

BEND_STEP = 1e-4
AO_PER_BEND = 2.0
"""How A grows as the normal leans along the residual: 2.36 beside a wall, less under an overhang."""


@dataclass(frozen=True, eq=False)
class Texture:
    surface: Surface
    field: Field
    normals: Floats
    """(3, blocks, size * size), the normals that were traced with."""
    bends: Ints | None
    """What normal maps add to them, in steps of BEND_STEP."""
    encoding: Encoding

    def image(self, dtype: DTypeLike) -> NDArray[Any]:
        """The finished map, (height, width, 4)."""
        frames = Frames(self.surface, self.encoding)

        def shade(chunk: slice) -> tuple[Floats, Floats]:
            moment, ao = self._evaluate(chunk)
            return frames.from_world(moment, chunk), ao

        image, covered = paint(self.surface, shade, dtype)
        stitch(image, covered, self.surface, self.encoding)
        return image

    def passes(self, dtype: DTypeLike) -> Iterator[tuple[str, NDArray[Any]]]:
        """The positive sky, negative sky and AO that composite to the map, as opaque grey or RGB images."""

        def shade(chunk: slice) -> tuple[Floats, Floats]:
            moment, ao = self._evaluate(chunk)
            return moment, np.sqrt(dot_planes(moment, moment)) / np.maximum(ao, 1e-6)

        # Kept as a share of A, so that the skies stay positive where stitching has changed A.
        focus = paint(self.surface, shade, np.uint8)[0][..., 3:] / np.float32(255)
        image = self.image(np.float32)
        ao, direction = image[..., 3:], image[..., :3] * 2 - 1
        direction *= focus / np.maximum(length(direction)[..., None], 1e-6)
        for name, sky in (("positive", direction), ("negative", -direction), ("ao", np.float32(1))):
            colors = quantise(np.ones(image.shape, np.float32), dtype)
            colors[..., :3] = quantise(ao * (1 + sky) / 2, dtype)
            yield name, colors

    def _evaluate(self, chunk: slice) -> tuple[Floats, Floats]:
        values, normals = self.field.evaluate(chunk), self.normals[:, chunk]
        residual, ao = values[:3], values[3]
        if self.bends is not None:
            ao, normals = leaned(residual, ao, normals, self.bends[:, chunk] * np.float32(BEND_STEP))
        ao = ao.clip(0, 1)
        return moments(residual, ao, normals), ao


def leaned(residuals: Floats, ao: Floats, normals: Floats, bends: Floats) -> tuple[Floats, Floats]:
    """A and the normal once a normal map has added `bends`. Vectors are planes, (3, ...)."""
    mapped = unit_planes(normals + bends)
    return ao + AO_PER_BEND * dot_planes(residuals, mapped - normals * dot_planes(mapped, normals)), mapped
