"""Filling the texels that no island covers, so that no filter or mip level ever reads a background."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.vectors import Bools

RINGS = 2


def whole_texels(image: NDArray[Any]) -> NDArray[Any]:
    """A view of a contiguous (..., channels) image with one item a texel, which copies much faster."""
    size = image.shape[-1] * image.itemsize
    return image.view(f"u{size}" if size in (1, 2, 4, 8) else f"V{size}")[..., 0]


def pad(image: NDArray[Any], covered: Bools) -> None:
    """Give every uncovered texel of (height, width, channels) the colour of a covered one nearby."""
    if covered.any():
        _fill(whole_texels(image), covered)


def grow(texels: NDArray[Any], covered: Bools) -> Bools:
    """Extend the covered `whole_texels` by a few rings, and return what is covered then."""
    covered = covered.copy()
    ahead, behind = slice(1, None), slice(None, -1)
    for _ in range(RINGS):
        for plane, mask in ((texels, covered), (texels.T, covered.T)):
            for target, source in ((ahead, behind), (behind, ahead)):
                gained = mask[source] > mask[target]
                np.copyto(plane[target], plane[source], where=gained)
                mask[target] |= gained
    return covered


def _fill(texels: NDArray[Any], covered: Bools) -> None:
    covered = grow(texels, covered)
    if covered.all():
        return
    quarters = [np.s_[y::2, x::2] for y in (0, 1) for x in (0, 1)]
    half, half_covered = texels[quarters[0]].copy(), covered[quarters[0]].copy()
    # Every ring is at least two texels thick, so the even texels miss no island.
    _fill(half, half_covered)
    for quarter in quarters:
        height, width = texels[quarter].shape
        np.copyto(texels[quarter], half[:height, :width], where=~covered[quarter])
