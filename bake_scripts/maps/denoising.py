"""Blending probes with the neighbours that agree with them to within noise."""

import numpy as np

from .cells import CORNERS
from .probes import is_contact
from .threads import in_chunks
from .vectors import Floats, Ints, dot_planes

PAIR_WIDTH, SINGLE_WIDTH = 7.0, 3.0
"""In variances of a probe: how far a pair's mean, or a lone neighbour, may differ and still count."""


def noise_variance(ao: Floats, rays: int) -> Floats:
    """The variance of A from stratified rays, which err only along the outline of the open sky."""
    return np.sqrt(np.maximum(ao * (1 - ao), 0) + np.float32(0.1 / rays)) * np.float32(0.64 / rays**1.5)


def denoise(values: Floats, count: int, corners: Ints, rays: int) -> None:
    """Smooth the last `count` rows of `values`, (probes, 4), in place.

    `corners`, (cells, 4), is the row at each corner of the cells that they lie on; 0 where there is none.
    """
    start = len(values) - count
    around = np.zeros((9, len(values)), np.int32)
    for corner, place in enumerate(CORNERS):
        for other, (dx, dy) in enumerate(CORNERS - place):
            rows, others = corners[:, corner], corners[:, other]
            around[3 * dy + dx + 4, rows] = np.where(others == rows, 0, others)
    planes = np.ascontiguousarray(values.T)
    new, around = planes[:, start:], around[:, start:]
    lightest = planes[3].take(around).max(axis=0)
    around[:, is_contact(new[3], lightest, rays)] = 0  # light must not leak under an occluder

    def smooth(chunk: slice) -> None:
        values[start:][chunk] += _pull(planes, new[:, chunk], around[:, chunk], rays).T

    in_chunks(smooth, count, item_size=4)


def _pull(planes: Floats, own: Floats, around: Ints, rays: int) -> Floats:
    """How far neighbours move each probe. Opposite ones count by their mean, which keeps slopes and edges."""
    variance = noise_variance(own[3], rays)

    def agreement(difference: Floats, width: float) -> Floats:
        return np.exp((dot_planes(difference, difference) + difference[3] ** 2) / (-width * variance))

    pull, total = np.zeros(own.shape, np.float32), np.ones(len(variance), np.float32)
    for one, other in zip(around[:4], around[:4:-1], strict=True):
        first, second = planes.take(one, axis=1) - own, planes.take(other, axis=1) - own
        middle = (first + second) / 2
        paired = ((one > 0) & (other > 0)) * agreement(middle, PAIR_WIDTH)
        pull += 2 * paired * middle
        total += 2 * paired
        for row, difference in ((one, first), (other, second)):
            single = (row > 0) * (1 - paired) * agreement(difference, SINGLE_WIDTH)
            pull += single * difference
            total += single
    return pull / total
