"""Taking the noise out of probes, with a fit that is as wide as their variance and the shading allow."""

from collections.abc import Callable

import numpy as np

from ..common.threads import in_chunks
from ..common.vectors import Bools, Floats
from .probe_graph import ProbeGraph

RIDGE = 0.7
"""Keeps a fitted slope flat across a sliver, where the probes cannot tell it."""
CURVE_NOISE = 0.5
"""The variance of a fitted curve, as a share of a probe's. A weaker curve is left out of a prediction."""
CURVE_DOUBT = 8.0
MISFIT_DOUBT = 3.0
"""What a prediction's squared curve, and any squared misfit beyond the noise, add to its variance."""
MOST_DEVIATIONS = 3.0
"""How far a fit may move a probe from what was measured, so that no real detail is ever smoothed away."""
NOISE_MARGIN = 4.0
"""A squared misfit of up to this many variances is taken for noise."""
MOST_GAIN = 2.0
"""Neighbours share most of their data after one pass, so a pass divides a variance by at most this."""
CHUNK_WEIGHT = 4


class _Planes:
    """Least-squares planes through the neighbourhoods of some probes."""

    def __init__(self, graph: ProbeGraph, rows: slice) -> None:
        self.rows, self.around = rows, graph.around[:, rows].astype(np.intp)
        self.present, self.dx, self.dy = graph.present[:, rows], graph.dx[:, rows], graph.dy[:, rows]
        weights = self.present / (1 + self.dx**2 + self.dy**2)
        total = 1 + weights.sum(axis=0)
        mean_x, mean_y = (_weighted(weights, each) / total for each in (self.dx, self.dy))
        x, y = self.dx - mean_x, self.dy - mean_y
        weighted_x, weighted_y = weights * x, weights * y
        xx = _weighted(weighted_x, x) + mean_x**2 + RIDGE
        yy = _weighted(weighted_y, y) + mean_y**2 + RIDGE
        xy = _weighted(weighted_x, y) + mean_x * mean_y
        determinant = xx * yy - xy * xy
        self._along_x = (yy * weighted_x - xy * weighted_y) / determinant
        self._along_y = (xx * weighted_y - xy * weighted_x) / determinant
        self._lift = weights / total - mean_x * self._along_x - mean_y * self._along_y

    def smoothed(self, values: Floats) -> Floats:
        """(channels, rows), the planes' values at their probes."""
        return values[:, self.rows] + _weighted(self._lift, self._differences(values))

    def misfits(self, values: Floats) -> Floats:
        """(channels, 8, rows), how far each neighbour lies off the slope through the probe."""
        differences = self._differences(values)
        along_x, along_y = _weighted(self._along_x, differences), _weighted(self._along_y, differences)
        differences -= along_x[:, None] * self.dx
        differences -= along_y[:, None] * self.dy
        return differences

    def _differences(self, values: Floats) -> Floats:
        differences = values.take(self.around, axis=1)
        differences -= values[:, None, self.rows]
        return differences


class LocalFit:
    """Each neighbour predicts a probe, along the local slope and curve. Inverse variances weigh them."""

    def __init__(self, graph: ProbeGraph) -> None:
        self._count = graph.around.shape[1]
        pieces = in_chunks(lambda rows: _Planes(graph, rows), self._count, CHUNK_WEIGHT)
        self._planes = {each.rows.start: each for each in pieces}

    def denoise(self, values: Floats, variance: Floats, free: Bools, passes: int) -> tuple[Floats, Floats]:
        """New `values`, (channels, probes), and their summed variance. Only `free` probes change."""
        reach = MOST_DEVIATIONS * np.sqrt(variance / len(values))
        low, high = values - reach, values + reach
        for _ in range(passes):
            values, variance = self._pass(values, variance, free)
            values = values.clip(low, high)
        return values, variance

    def curvature(self, values: Floats, variance: Floats) -> Floats:
        """(8, probes), how far each neighbour lies off the slope, beyond what noise explains."""

        def measure(planes: _Planes) -> Floats:
            squared = _squared(planes.misfits(values)) - NOISE_MARGIN * variance[planes.rows]
            return np.sqrt(squared.clip(0))

        return self._each(measure)

    def _pass(self, values: Floats, variance: Floats, free: Bools) -> tuple[Floats, Floats]:
        smooth = self._each(lambda planes: planes.smoothed(values))

        def fit(planes: _Planes) -> Floats:
            own = variance[planes.rows]
            theirs = np.maximum(variance.take(planes.around), own / 2)
            misfits, curves = planes.misfits(values), planes.misfits(smooth)
            bend = _squared(curves)
            unexplained = np.maximum(_squared(misfits) - NOISE_MARGIN / 2 * (theirs + own), 0)
            doubt = theirs + CURVE_DOUBT * bend + MISFIT_DOUBT * unexplained
            weights = (planes.present & free[planes.rows]) / doubt
            curves *= bend / (bend + CURVE_NOISE * own)
            misfits -= curves
            left = 1 / (1 / own + weights.sum(axis=0))
            fitted = values[:, planes.rows] + _weighted(weights, misfits) * left
            return np.vstack([fitted, np.maximum(left, own / MOST_GAIN)])

        fitted = self._each(fit)
        return fitted[:-1], fitted[-1]

    def _each(self, work: Callable[[_Planes], Floats]) -> Floats:
        pieces = in_chunks(lambda rows: work(self._planes[rows.start]), self._count, CHUNK_WEIGHT)
        return np.concatenate(pieces, axis=-1)


def _weighted(weights: Floats, values: Floats) -> Floats:
    """The sum over the neighbours, of (8, n) and (..., 8, n)."""
    return np.einsum("kn,...kn->...n", weights, values)


def _squared(vectors: Floats) -> Floats:
    return np.einsum("ckn,ckn->kn", vectors, vectors)
