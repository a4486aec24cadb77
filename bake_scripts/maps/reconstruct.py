"""Occlusion at every sample from probes at few: a lattice that is refined where neighbours disagree."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..progress import Progress, portion, silent
from . import cells as lattice
from .blocks import Blocks
from .quality import Quality
from .thin_parts import Suspects
from .vectors import Bools, Floats, Ints, dot

Measure = Callable[[Ints, int, Progress], Floats]
"""The occlusion, (n, 4), at some samples, given the rays to spend on each."""

NEIGHBOUR_AXES = ((1, 0), (0, 1), (1, 1), (1, -1))
P = dict(bw=4.0, sym=4.0, it=2, side=1.0, c=0.8)


@dataclass(frozen=True, eq=False)
class Level:
    side: int
    cells: Ints
    """In the order of their blocks."""
    values: Floats
    """(4 channels, cells, 4 corners)"""


@dataclass(frozen=True, eq=False)
class Field:
    """Occlusion over all of a map's samples, held as the cells that needed no more splitting."""

    blocks: Blocks
    levels: list[Level]

    def evaluate(self, chunk: slice) -> Floats:
        """The residual and A at the samples of some blocks, (4, blocks, size * size)."""
        area = self.blocks.size**2
        values = np.zeros((4, chunk.stop - chunk.start, area), np.float32)
        for level in self.levels:
            within = slice(*np.searchsorted(level.cells // area, [chunk.start, chunk.stop]))
            cells = level.cells[within] - chunk.start * area
            blended = level.values[:, within] @ lattice.bilinear(level.side)
            if level.side == self.blocks.size:
                values[:, cells // area] = blended
            else:
                samples = cells[:, None] + self.blocks.square(level.side)
                for plane, channel in zip(values.reshape(4, -1), blended, strict=True):
                    plane[samples] = channel
        return values


class _Measured:
    """The probes so far. Row 0 stands for a sample that has none."""

    def __init__(self, blocks: Blocks) -> None:
        self.row = np.zeros(blocks.patches.size + 1, np.int32)  # the spare entry serves EMPTY
        self.values = np.zeros((1, 4), np.float32)
        self.rays = np.ones(1, np.float32)

    def add(self, samples: Ints, values: Floats, rays: int) -> None:
        self.row[samples] = len(self.values) + np.arange(len(samples))
        self.values = np.r_[self.values, values]
        self.rays = np.r_[self.rays, np.full(len(samples), rays, np.float32)]


def reconstruct(
    blocks: Blocks,
    normals: Floats,
    measure: Measure,
    quality: Quality,
    suspects: Suspects,
    progress: Progress = silent,
) -> Field:
    """`normals` is (3, blocks, size * size). Cells that hold one of the `suspects` samples always split."""
    measured, levels = _Measured(blocks), []
    side, cells = blocks.size, np.arange(len(blocks)) * blocks.size**2
    while len(cells):
        corners = lattice.corner_samples(blocks, cells, side) if side > 1 else np.tile(cells[:, None], 4)
        new = np.unique(corners[measured.row[corners] == 0])
        rays = quality.rays(side, blocks.size)
        if len(new):
            measured.add(
                new,
                measure(new, rays, portion(progress, 1 - 0.4 ** len(levels), 1 - 0.4 ** (len(levels) + 1))),
                rays,
            )
            _denoise(blocks, measured, new, side, rays)
        values = measured.values.take(measured.row[corners], axis=0)

        split = np.zeros(len(cells), bool)
        if side > 1:
            split = _disagree(values, rays, quality, side, blocks.size) | (
                _holds(blocks, cells, side, suspects.samples[suspects.heights < side / 2])
                & (values[..., 3].max(axis=1) > 0.1)
            )
            calm = np.flatnonzero(~split & (values[..., 3].max(axis=1) > 0))
            split[calm] = (
                lattice.unevenness(blocks, cells[calm], side, corners[calm], normals) > quality.unevenness**2
            )
        done = lattice.at_true_corners(blocks, cells[~split], side, corners[~split], values[~split])
        levels.append(Level(side, cells[~split], np.ascontiguousarray(done.transpose(2, 0, 1))))
        cells, side = lattice.children(blocks, cells[split], side) if side > 1 else cells[:0], side // 2
    return Field(blocks, levels)


def _noise(ao: Floats, rays: Floats | int) -> Floats:
    """The variance of A from well-stratified rays, which err only along the outline of the open sky."""
    return P["c"] ** 2 * np.sqrt(np.maximum(ao * (1 - ao), 0) + 0.1 / rays) / rays**1.5


def _disagree(values: Floats, rays: int, quality: Quality, side, size) -> Bools:
    """Which cells' corners, (cells, 4, 4), differ by more than noise and the quality allow."""
    a, b, c, d = values.transpose(1, 0, 2)
    spread = np.maximum(np.maximum(a, b), np.maximum(c, d)) - np.minimum(np.minimum(a, b), np.minimum(c, d))
    ao = (a[:, 3] + b[:, 3] + c[:, 3] + d[:, 3]) / 4
    return dot(spread, spread) > (
        quality.tolerance * (size / side) ** quality.grow
    ) ** 2 + quality.sigmas**2 * _noise(ao, rays)


def _holds(blocks: Blocks, cells: Ints, side: int, samples: Ints) -> Bools:
    block, x, y = blocks.split(samples)
    return np.isin(cells, (block * blocks.size + (y & -side)) * blocks.size + (x & -side))


def _denoise(blocks: Blocks, measured: _Measured, samples: Ints, side: int, rays: int) -> None:
    """Blend new probes with the neighbours that agree with them to within noise.

    Two opposite neighbours count as one, their mean, so that slopes and edges stay where they are.
    """
    rows = measured.row[samples]
    pairs = [
        [measured.row[blocks.step(samples, sign * dx * side, sign * dy * side)] for sign in (1, -1)]
        for dx, dy in NEIGHBOUR_AXES
    ]
    for it in range(P["it"] if side == blocks.size else P.get("it2", 1)):
        own = measured.values[rows]
        variance = _noise(own[:, 3], rays) / (1 + it * P.get("dec", 2))
        change, total = np.zeros_like(own), np.ones(len(own), np.float32)
        for one, other in pairs:
            first, second = (measured.values.take(row, axis=0) - own for row in (one, other))
            both = (one > 0) & (other > 0)
            middle = (first + second) / 2
            weight = 2 * both * np.exp(-dot(middle, middle) / (P["sym"] * 2.7 * variance))
            change += weight[:, None] * middle
            total += weight
            for row, difference in ((one, first), (other, second)):
                single = (
                    P["side"]
                    * (row > 0)
                    * (1 - weight / 2)
                    * np.exp(-dot(difference, difference) / (P["bw"] * 3.6 * variance))
                )
                change += single[:, None] * difference
                total += single
        measured.values[rows] = own + change / total[:, None]
