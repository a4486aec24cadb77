"""Occlusion at every sample from probes at few: a lattice that is refined where neighbours disagree."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..common.progress import Progress, portion, silent
from ..common.vectors import Bools, Floats, Ints, dot
from ..geometry.probes import ProbesAt
from ..uv.blocks import EMPTY, Blocks
from . import lattice
from .denoising import beside_light, denoise, noise_variance
from .midpoints import agree, find_ends
from .occlusion import BURIED_AO, Trace, is_contact
from .quality import Quality
from .thin_occluders import ThinShadows

TOLERANCE_SCALES = (1.0, 1.87, 3.48)
"""On the tolerance, in each round and from then on: an error in a smaller cell covers fewer texels."""
NOISE_MARGIN = 1.5
"""In standard deviations of a probe before denoising."""
LIT = 0.05
"""Under this AO, detail is too dark to be worth looking for."""
GUESS_TOLERANCE_SCALE = 3
"""The ends of a guessed midpoint are not denoised yet, so they may differ more."""
ROUND_SHARE = 0.4
"""About what share of the remaining work is left after each round; for progress only."""


@dataclass(frozen=True, eq=False)
class Level:
    side: int
    cells: Ints
    """In the order of their blocks."""
    values: Floats
    """(4 channels, cells, 4 corners)"""


@dataclass(frozen=True, eq=False)
class OcclusionField:
    """Occlusion over all of a map's samples, held as the cells that needed no more splitting."""

    blocks: Blocks
    levels: list[Level]

    def evaluate(self, chunk: slice) -> Floats:
        """The residual and A at the samples of some blocks, (4, blocks, size * size)."""
        area = self.blocks.size**2
        values = np.zeros((4, chunk.stop - chunk.start, area), np.float32)
        for level in self.levels:
            within = slice(*np.searchsorted(level.cells, [chunk.start * area, chunk.stop * area]))
            cells = level.cells[within] - chunk.start * area
            blended = level.values[:, within] @ lattice.bilinear(level.side)
            if level.side == self.blocks.size:
                values[:, cells // area] = blended
            else:
                samples = cells[:, None] + self.blocks.square(level.side)
                for plane, channel in zip(values.reshape(4, -1), blended, strict=True):
                    plane[samples] = channel
        return values


def reconstruct(
    blocks: Blocks,
    normals: Floats,
    probes_at: ProbesAt,
    trace: Trace,
    quality: Quality,
    find_thin_shadows: Callable[[], ThinShadows],
    progress: Progress = silent,
) -> OcclusionField:
    """`normals` is (3, blocks, size * size). Thin shadows are asked for only after the first rays."""
    # Row 0 of `known` stands for no probe, and the spare last entry of `row_of` serves EMPTY.
    row_of, known = np.zeros(blocks.patches.size + 1, np.int32), np.zeros((1, 4), np.float32)
    samples: Ints = np.zeros(1, np.int64)
    cells: Ints = np.flatnonzero(blocks.patches.max(axis=(1, 2)) != EMPTY) * blocks.size**2
    side = blocks.size
    levels: list[Level] = []

    def under_thin_occluders(chosen: Ints, height: float) -> Bools:
        if height <= 1:  # probes this close miss no shadow
            return np.zeros(len(chosen), bool)
        thin_shadows = find_thin_shadows()
        return lattice.holds(blocks, chosen, side, thin_shadows.samples[thin_shadows.heights < height])

    while len(cells):
        rays = quality.rays if side > 1 or not levels else quality.texel_rays
        corners = lattice.corner_samples(blocks, cells, side)
        new, slots = lattice.assign_slots(blocks, cells, side, corners, wanted=row_of[corners] == 0)
        row_of[new], samples = np.arange(len(known), len(known) + len(new)), np.r_[samples, new]
        rows = row_of[corners]
        around = lattice.neighbours(rows, len(samples))

        ends: Ints = np.zeros((2, len(samples)), np.int32)
        if levels:
            ends = find_ends(blocks, normals, samples, known, around, quality, guess=side > 1)
            ends[:, rows[under_thin_occluders(cells, side)]] = 0
        traced, between = ends[0, len(known) :] == 0, np.flatnonzero(ends[0])
        step = portion(progress, 1 - ROUND_SHARE ** len(levels), 1 - ROUND_SHARE ** (len(levels) + 1))
        known = np.r_[known, np.zeros((len(new), 4), np.float32)]
        known[row_of[new[traced]]] = trace(replace(probes_at(new[traced]), slots=slots[traced]), rays, step)
        known[between] = known[ends[:, between]].mean(axis=0)
        wrong = between[~agree(known[ends[:, between]], quality, GUESS_TOLERANCE_SCALE)]
        row_of[samples[wrong]] = 0  # so that the next round traces them
        denoise(known, len(new), around, rays, widely=not levels)

        values: Floats = known.take(rows, axis=0)
        split = np.zeros(len(cells), bool)
        if side > 1:
            scale = TOLERANCE_SCALES[min(len(levels), len(TOLERANCE_SCALES) - 1)]
            split = _disagree(values, quality, rays, scale) | _leak(known[:, 3], rows, around)
            split |= np.isin(rows, wrong).any(axis=1)
            smooth = np.flatnonzero(~split & (values[..., 3].max(axis=1) > LIT))
            uneven = lattice.unevenness(blocks, cells[smooth], side, corners[smooth], normals)
            rough = uneven > (quality.unevenness * scale) ** 2
            split[smooth] = rough | under_thin_occluders(cells[smooth], side / 2)
            values = lattice.at_true_corners(blocks, cells[~split], side, corners[~split], values[~split])
        levels.append(Level(side, cells[~split], np.ascontiguousarray(values.transpose(2, 0, 1))))
        cells, side = lattice.children(blocks, cells[split], side), side // 2
    return OcclusionField(blocks, levels)


def _disagree(values: Floats, quality: Quality, rays: int, scale: float) -> Bools:
    """Which cells' corners, (cells, 4, 4), differ by more than noise and the quality allow."""
    a, b, c, d = values.transpose(1, 0, 2)
    high, low = np.maximum(np.maximum(a, b), np.maximum(c, d)), np.minimum(np.minimum(a, b), np.minimum(c, d))
    noise = noise_variance((high[:, 3] + low[:, 3]) / 2, rays)
    allowed = (quality.tolerance * scale) ** 2 + NOISE_MARGIN**2 * noise
    return (dot(high - low, high - low) > allowed) | is_contact(low[:, 3], high[:, 3] / np.sqrt(scale), rays)


def _leak(ao: Floats, rows: Ints, around: Ints) -> Bools:
    """Which cells would spread a half-covered probe's light under its occluder."""
    return beside_light(ao, around).take(rows).any(axis=1) & (ao.take(rows) < BURIED_AO).any(axis=1)
