"""Blending probes with the neighbours that agree with them to within noise."""

import numpy as np

from .probes import BURIED_AO, is_contact
from .threads import in_chunks
from .vectors import Floats, Ints, dot_planes

PAIR_WIDTH, SINGLE_WIDTH = 6.0, 5.0
"""In variances of a probe: how far a pair's mean, or a lone neighbour, may differ and still count."""


def noise_variance(ao: Floats, rays: int) -> Floats:
    """The variance of A from stratified rays, which err only along the outline of the open sky."""
    return np.sqrt(np.maximum(ao * (1 - ao), 0) + np.float32(0.1 / rays)) * np.float32(0.64 / rays**1.5)


def denoise(values: Floats, count: int, around: Ints, rays: int) -> None:
    """Smooth the last `count` rows of `values`, (probes, 4), in place.

    `around` is from `cells.neighbours`.
    """
    start = len(values) - count
    planes = np.ascontiguousarray(values.T)
    # Light must not leak under an occluder, nor darkness out. A lone black probe is only noise.
    black = np.flatnonzero(planes[3] < BURIED_AO)
    nearby = planes[3].take(around[:, black])
    has_company = ((nearby < BURIED_AO) & (around[:, black] > 0)).sum(axis=0) >= 2
    blends = np.ones(len(values), bool)
    blends[black] = ~(is_contact(planes[3, black], nearby.max(axis=0), rays) & has_company)
    new, around = planes[:, start:], around[:, start:] * (blends.take(around[:, start:]) & blends[start:])

    def smooth(chunk: slice) -> None:
        values[start:][chunk] += _pull(planes, new[:, chunk], around[:, chunk], rays).T

    in_chunks(smooth, count, item_size=4)


def _pull(planes: Floats, own: Floats, around: Ints, rays: int) -> Floats:
    """How far neighbours move each probe. Opposite ones count by their mean, which keeps slopes and edges."""

    def agreement(difference: Floats, width: float) -> Floats:
        variance = noise_variance(own[3] + difference[3] / 2, rays)  # the same for both, or dark would win
        return np.exp((dot_planes(difference, difference) + difference[3] ** 2) / (-width * variance))

    pull, total = np.zeros(own.shape, np.float32), np.ones(own.shape[1], np.float32)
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
