"""Making the two sides of every UV seam give the same result under bilinear filtering."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.vectors import Bools, Floats, dot, expand, length, tangent_frames, unit
from ..geometry.least_squares import solve
from ..images.filtering import bilinear_taps
from ..images.formats import quantise
from ..uv.texel_map import TexelMap
from .encoding import Encoding

SURFACE_STIFFNESS, PADDING_STIFFNESS = 0.06, 0.005
"""How much a texel resists change. The padding gives way first."""
POINTS_PER_TEXEL = 1.3
ROUNDS = 10


def stitch(image: NDArray[Any], covered: Bools, texel_map: TexelMap, encoding: Encoding) -> None:
    """Adjust the texels of a padded (height, width, 4) image that filtering reads along seams."""
    corners, uvs = texel_map.charts.seams, texel_map.uvs.reshape(-1, 2)
    longest = length(uvs[corners[:, 1]] - uvs[corners[:, 0]]).max(axis=0, initial=0)
    counts = np.ceil(longest.clip(max=texel_map.width + texel_map.height) * POINTS_PER_TEXEL).astype(np.int64)
    edge, number = expand(counts)
    ends, along = corners[..., edge], ((number + 0.5) / counts[edge]).astype(np.float32)[:, None]

    def on_seam(values: Floats) -> Floats:
        """(2 sides, points, k) from values at corners."""
        return values.take(ends[:, 0], axis=0) * (1 - along) + values.take(ends[:, 1], axis=0) * along

    x, y = np.moveaxis(on_seam(uvs), -1, 0)
    taps, weights = bilinear_taps(x, y, texel_map.width, texel_map.height, "clip")
    taps, weights = taps.swapaxes(0, 1), weights.swapaxes(0, 1)
    if (
        texel_map.stacked is not None
    ):  # a texel that several faces share cannot agree with all their neighbours
        weights = weights * ~texel_map.stacked[taps].any(axis=(0, 1))
    if not weights.any():
        return
    texels, unknowns = np.unique(taps.ravel(), return_inverse=True)
    unknowns = unknowns.reshape(taps.shape)

    white = np.iinfo(image.dtype).max if image.dtype.kind == "u" else 1
    colors = image.reshape(-1, 4).take(texels, axis=0) / np.float32(white)
    filtered = np.einsum("stn,stnc->snc", weights, colors.take(unknowns, axis=0))
    if encoding.space == "tangent":
        frames = _frames(texel_map, on_seam, encoding)
        filtered[..., :3] = np.einsum("snk,snkd->snd", filtered[..., :3] - 0.5, frames)

    stiffness = np.where(covered.ravel()[texels], SURFACE_STIFFNESS, PADDING_STIFFNESS).astype(np.float32)
    factors = (weights * np.float32([1, -1])[:, None, None]).reshape(8, -1)
    change = solve(unknowns.reshape(8, -1), factors, (filtered[1] - filtered[0]).T, stiffness, ROUNDS).T
    if encoding.space == "tangent":
        reader = np.empty(len(texels), np.int64)
        reader[unknowns] = np.arange(2 * len(edge)).reshape(2, 1, -1)
        change[:, :3] = dot(frames.reshape(-1, 3, 3)[reader], change[:, None, :3])
    image.reshape(-1, 4)[texels] = quantise((colors + change).clip(0, 1), image.dtype)


def _frames(texel_map: TexelMap, on_seam: Callable[[Floats], Floats], encoding: Encoding) -> Floats:
    """(sides, points, 3, 3): the object-space direction that red, green and blue each stand for."""
    normals = unit(on_seam(texel_map.triangles.local("normals").reshape(-1, 3)))
    tangents = on_seam(texel_map.triangles.local("tangents").reshape(-1, 4))
    return encoding.matrix @ unit(tangent_frames(normals, tangents))
