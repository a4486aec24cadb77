"""Reading an image as a GPU's bilinear filter does."""

from typing import Literal

import numpy as np

from ..common.vectors import Floats, Ints


def linear_taps(places: Floats, size: int, beyond: Literal["clip", "wrap"]) -> list[tuple[Ints, Floats]]:
    """The two nearest texels to each place on one axis, with weights that blend them linearly."""
    first = np.floor(places - 0.5)
    share, low = places - 0.5 - first, first.astype(np.int32)
    low, high = (each % size if beyond == "wrap" else each.clip(0, size - 1) for each in (low, low + 1))
    return [(low, 1 - share), (high, share)]


def bilinear_taps(
    x: Floats, y: Floats, width: int, height: int, beyond: Literal["clip", "wrap"]
) -> tuple[Ints, Floats]:
    """The texels that are read at places given in texels, and their weights, each (4, ...)."""
    columns, rows = linear_taps(x, width, beyond), linear_taps(y, height, beyond)
    return (
        np.stack([row * width + column for row, _ in rows for column, _ in columns]),
        np.stack([up * right for _, up in rows for _, right in columns]),
    )


def sample(planes: Floats, u: Floats, v: Floats) -> Floats:
    """(k, ...), a repeating image of contiguous planes, (k, height, width), at some UVs."""
    count, height, width = planes.shape
    taps, weights = bilinear_taps(u * width, v * height, width, height, "wrap")
    return (planes.reshape(count, -1).take(taps, axis=1) * weights).sum(axis=1)


def halved(planes: Floats) -> Floats:
    """The next mip level of (k, height, width), whose sides are even."""
    rows = planes[:, ::2] + planes[:, 1::2]
    return (rows[..., ::2] + rows[..., 1::2]) / 4
