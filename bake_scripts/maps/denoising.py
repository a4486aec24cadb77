"""Blending probes with the neighbours that agree with them to within noise."""

import numpy as np

from .cells import CORNERS
from .threads import in_chunks
from .vectors import Floats, Ints, dot_planes

P = dict(bw=0.7, sym=1.5, it=1, it2=1, side=1.0, dec=2, inner=1.0)


def noise_variance(ao: Floats, rays: int) -> Floats:
    """The variance of A from stratified rays, which err only along the outline of the open sky."""
    return np.sqrt(np.maximum(ao * (1 - ao), 0) + np.float32(0.1 / rays)) * np.float32(0.64 / rays**1.5)


def denoise(values: Floats, count: int, corners: Ints, rays: int, first: bool) -> None:
    """Smooth the last `count` rows of `values`, (probes, 4), in place.

    `corners`, (cells, 4), is the row at each corner of the cells that they lie on; 0 where there is none.
    """
    start = len(values) - count
    around = np.zeros((9, len(values)), np.int32)
    for corner, place in enumerate(CORNERS):
        for other, (dx, dy) in enumerate(CORNERS - place):
            rows, others = corners[:, corner], corners[:, other]
            around[3 * dy + dx + 4, rows] = np.where(others == rows, 0, others)
    around = around[:, start:]
    planes = np.ascontiguousarray(values.T)

    buried = planes[3, start:] < 1e-4
    if not first:
        around[:, buried] = 0  # light must not leak under an occluder
    for turn in range(P["it"] if first else P["it2"]):
        variance = noise_variance(planes[3, start:], rays) / (1 + turn * P["dec"])
        planes[:, start:] += np.concatenate(
            in_chunks(
                lambda chunk: _pull(planes, planes[:, start:][:, chunk], around[:, chunk], variance[chunk]),
                count,
                8,
            ),
            axis=1,
        )
    values[start:] = planes[:, start:].T


def _pull(planes: Floats, own: Floats, around: Ints, variance: Floats) -> Floats:
    """How far neighbours move each probe. Opposite ones count by their mean, which keeps slopes and edges."""

    def agreement(difference: Floats, width: float) -> Floats:
        return np.exp((dot_planes(difference, difference) + difference[3] ** 2) / (-width * variance))

    pull, total = np.zeros_like(own), np.ones(len(variance), np.float32)
    for one, other in zip(around[:4], around[:4:-1], strict=True):
        first, second = planes.take(one, axis=1) - own, planes.take(other, axis=1) - own
        middle = (first + second) / 2
        paired = ((one > 0) & (other > 0)) * agreement(middle, P["sym"] * 2.7)
        pull += 2 * paired * middle
        total += 2 * paired
        for row, difference in ((one, first), (other, second)):
            single = (row > 0) * (1 - paired) * agreement(difference, P["bw"] * 3.6) * np.float32(P["side"])
            pull += single * difference
            total += single
    return pull / total
