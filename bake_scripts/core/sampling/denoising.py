"""Blending probes with the neighbours that agree with them to within noise."""

import numpy as np

from ..common.threads import in_chunks
from ..common.vectors import Bools, Floats, Ints, dot_planes
from .occlusion import BURIED_AO

PAIR_WIDTH, SINGLE_WIDTH = 4.0, 4.5
"""In variances of a probe: how far a pair's mean, or a lone neighbour, may differ and still count."""
WIDE_ROUNDS = ((1, 0.11), (2, 0.06))
"""For each round: the distance of the neighbours, and the mean correction, in variances, of real shape."""
WIDE_TOLERANCE_SCALE = 6
BURIED_EVIDENCE = 10.0
"""Black probes are buried if, lit like their other neighbours, they would have seen this many rays."""
BRIGHT = 0.25


def noise_variance(ao: Floats, rays: int) -> Floats:
    """The variance of A from stratified rays, which err only along the outline of the open sky."""
    decay = rays**1.1 * min(rays, 32) ** 0.4  # slower past 32, where slats and ropes make most of the noise
    return np.sqrt(np.maximum(ao * (1 - ao), 0) + np.float32(0.1 / rays)) * np.float32(0.64 / decay)


def denoise(values: Floats, count: int, around: Ints, rays: int, widely: bool) -> None:
    """Smooth the last `count` rows of `values`, (probes, 4), in place. `around` is `cells.neighbours`.

    One round takes out grain. `widely` adds rounds that take out blotches, but only in smooth areas.
    """
    new, planes = slice(len(values) - count, None), np.ascontiguousarray(values.T)
    blends = ~_buried(planes[3], around, rays)  # light must not leak under an occluder, nor darkness out
    blends[0] = False
    around = around * (blends.take(around) & blends)
    black = planes[3] < BURIED_AO
    # Among black neighbours a black probe gets no wide rounds, or a faint leak would creep inwards.
    may_change = ~(black & ((black.take(around) & (around > 0)).sum(axis=0) >= 5))
    planes[:, new] += _corrections(planes, new, around, rays, scale=1)
    neighbour_count = (1 + np.count_nonzero(around, axis=0)).astype(np.float32)

    def local_mean(field: Floats) -> Floats:
        return (
            sum((field.take(each, axis=-1) for each in np.delete(around, 4, axis=0)), field) / neighbour_count
        )

    for steps, smooth in WIDE_ROUNDS if widely else ():
        further = around if steps == 1 else np.take_along_axis(around, around, axis=1)
        corrections = _corrections(planes, slice(None), further, rays, WIDE_TOLERANCE_SCALE)
        # Noise pulls neighbours opposite ways; a real hollow or ridge pulls them all the same way.
        shared = local_mean(local_mean(_square(local_mean(corrections)) / noise_variance(planes[3], rays)))
        planes += corrections * np.exp(-((shared / np.float32(smooth)) ** 2)) * may_change
    values[new] = planes[:, new].T


def beside_light(ao: Floats, around: Ints) -> Bools:
    """Which lit probes have a bright neighbour. If such a one is dim, it lies half under an occluder."""
    return (ao >= BURIED_AO) & (ao.take(around).max(axis=0) > BRIGHT)


def _buried(ao: Floats, around: Ints, rays: int) -> Bools:
    """Which probes are black for a better reason than bad luck in a dim place."""
    buried = ao < BURIED_AO
    black = np.flatnonzero(buried)
    nearby, present = ao.take(around[:, black]), around[:, black] > 0
    lit = np.count_nonzero(nearby >= BURIED_AO, axis=0)
    neighbour_count = 1 + present.sum(axis=0) - lit
    at_contact = beside_light(ao, around).take(around[:, black]).any(axis=0)
    buried[black] = at_contact | (nearby.sum(axis=0) * rays * neighbour_count >= BURIED_EVIDENCE * lit)
    return buried


def _corrections(planes: Floats, rows: slice, around: Ints, rays: int, scale: float) -> Floats:
    """How far neighbours move some probes. Opposite ones count by their mean, which keeps slopes."""

    def correct(chunk: slice) -> Floats:
        own, neighbours = planes[:, rows][:, chunk], around[:, rows][:, chunk]

        def agreement(difference: Floats, width: float) -> Floats:
            variance = noise_variance(own[3] + difference[3] / 2, rays)  # the same for both, or dark wins
            return np.exp(_square(difference) / (-width * scale * variance))

        present = neighbours > 0
        differences = planes.take(neighbours, axis=1) - own[:, None]
        firsts, seconds, pairs = differences[:, :4], differences[:, :4:-1], present[:4] & present[:4:-1]
        middles = (firsts + seconds) / 2
        paired = pairs * agreement(middles, PAIR_WIDTH)
        moved, total = 2 * (paired * middles).sum(axis=1), 1 + 2 * paired.sum(axis=0)
        for exists, difference in ((present[:4], firsts), (present[:4:-1], seconds)):
            single = exists * (1 - paired) * agreement(difference, SINGLE_WIDTH)
            moved += (single * difference).sum(axis=1)
            total += single.sum(axis=0)
        return moved / total

    return np.concatenate(in_chunks(correct, planes[:, rows].shape[1], item_size=16), axis=1)


def _square(planes: Floats) -> Floats:
    return dot_planes(planes, planes) + planes[3] ** 2
