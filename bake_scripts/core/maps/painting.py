"""From values at samples to a finished image: stacked faces averaged, and the background padded."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..common.threads import in_chunks
from ..common.vectors import Bools, Floats, Ints, unit_planes
from ..images.formats import quantise
from ..images.padding import pad, whole_texels
from ..uv.blocks import EMPTY
from ..uv.texel_map import TexelMap

Shade = Callable[[slice], tuple[Floats, Floats]]
"""For the samples of some blocks: unit directions as the map stores them, (3, ...), and AO, (...)."""


def paint(texel_map: TexelMap, shade: Shade, dtype: DTypeLike) -> tuple[NDArray[Any], Bools]:
    """The RGBA image, (height, width, 4), and which of its texels lie on the model."""
    blocks, texel_count = texel_map.blocks, texel_map.width * texel_map.height
    image = np.zeros((texel_count, 4), dtype)
    texels, covered = whole_texels(image), np.zeros(texel_count, bool)

    def paint_chunk(chunk: slice) -> tuple[Ints, Floats]:
        directions, ao = shade(chunk)
        used = np.flatnonzero(blocks.patches[chunk] != EMPTY)
        indices = blocks.image_indices(chunk, texel_map.width).take(used)
        texels[indices] = whole_texels(_colors(directions, ao, dtype)).take(used)
        covered[indices] = True
        shared = used[:0] if texel_map.stacked is None else np.flatnonzero(texel_map.stacked[indices])
        ao = ao.take(used[shared])
        # The small weight leaves a direction where every face is buried.
        return indices[shared], np.r_[directions.reshape(3, -1)[:, used[shared]] * (ao + 1e-3), ao[None]]

    indices, values = zip(*in_chunks(paint_chunk, len(blocks), blocks.size**2), strict=True)
    stacked, stack, depth = np.unique(np.concatenate(indices), return_inverse=True, return_counts=True)
    sums = np.array([np.bincount(stack, channel) for channel in np.concatenate(values, axis=1)])
    image[stacked] = _colors(unit_planes(sums[:3]), sums[3] / depth, dtype)

    shape = texel_map.height, texel_map.width
    pad(image.reshape(*shape, 4), covered.reshape(shape))
    return image.reshape(*shape, 4), covered.reshape(shape)


def _colors(directions: Floats, ao: Floats, dtype: DTypeLike) -> NDArray[Any]:
    colors = np.empty((*ao.shape, 4), dtype)
    for channel, plane in enumerate([*(directions * np.float32(0.5) + np.float32(0.5)), ao]):
        colors[..., channel] = quantise(plane, dtype)
    return colors
