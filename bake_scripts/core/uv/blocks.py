"""A map's texels, regrouped into square blocks that each belong to one chart.

Charts that touch or overlap in the image get blocks of their own, so nothing is ever interpolated from
one to another. A *sample* is one texel of one block, numbered (block * size + y) * size + x.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..common.vectors import Bools, Ints, expand
from .raster import Spans

EMPTY = -1
_ROW, _CHART = 1 << 16, 1 << 32


def place_keys(chart: Ints, x: Ints, y: Ints) -> Ints:
    """One sortable number for each place on a chart."""
    return chart.astype(np.int64) * _CHART + y.astype(np.int64) * _ROW + x


@dataclass(frozen=True, eq=False)
class Blocks:
    size: int
    """A power of two."""
    keys: Ints
    """(blocks,), sorted: `place_keys` of each block's first texel."""
    patches: Ints
    """(blocks, size, size), what covers each sample, or EMPTY."""

    @classmethod
    def from_spans(cls, runs: Spans, chart_of_patch: Ints, size: int) -> "Blocks":
        shift = size.bit_length() - 1
        first = runs.start >> shift
        run, number = expand(((runs.stop - 1) >> shift) - first + 1)
        left = (first[run] + number) << shift
        start, stop = np.maximum(runs.start[run], left), np.minimum(runs.stop[run], left + size)
        patch, y = runs.triangle[run], runs.y[run]
        keys, block = np.unique(place_keys(chart_of_patch[patch], left, y & -size), return_inverse=True)

        patches = np.full(len(keys) * size * size, EMPTY, np.int32)
        samples, remaining = (block * size + (y & (size - 1))) * size + start - left, stop - start
        while len(samples):
            patches[samples] = patch
            more = remaining > 1
            samples, patch, remaining = samples[more] + 1, patch[more], remaining[more] - 1
        return cls(size, keys, patches.reshape(-1, size, size))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def chart(self) -> Ints:
        return self.keys // _CHART

    @cached_property
    def x(self) -> Ints:
        return self.keys % _ROW

    @cached_property
    def y(self) -> Ints:
        return self.keys % _CHART // _ROW

    @cached_property
    def _neighbours(self) -> Ints:
        """(blocks, 3, 3), the surrounding blocks of the same chart, or EMPTY."""
        steps = [(dy * _ROW + dx) * self.size for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
        wanted = self.keys + np.array(steps)[:, None]
        found = np.searchsorted(self.keys, wanted).clip(max=len(self) - 1)
        return np.ascontiguousarray(np.where(self.keys[found] == wanted, found, EMPTY).T)

    def split(self, samples: Ints) -> tuple[Ints, Ints, Ints]:
        """Each sample's block, and its x and y within it."""
        shift = self.size.bit_length() - 1
        return samples >> 2 * shift, samples & (self.size - 1), (samples >> shift) & (self.size - 1)

    def texels(self, samples: Ints) -> tuple[Ints, Ints]:
        """Each sample's x and y in the image."""
        block, x, y = self.split(samples)
        return self.x[block] + x, self.y[block] + y

    def step(self, samples: Ints, dx: Ints | int, dy: Ints | int) -> Ints:
        """The covered sample of the same chart at an offset of at most one block, or EMPTY."""
        shift = self.size.bit_length() - 1
        block, x, y = self.split(samples)
        x, y = x + dx, y + dy
        block = self._neighbours.take(block * 9 + (y >> shift) * 3 + (x >> shift) + 4)
        moved = (block * self.size + (y & (self.size - 1))) * self.size + (x & (self.size - 1))
        return np.where((block != EMPTY) & self.covered(moved), moved, EMPTY)

    def covered(self, samples: Ints) -> Bools:
        return self.patches.take(samples) != EMPTY

    def square(self, side: int) -> Ints:
        """(side * side,), what to add to a sample to get those of the square that it starts."""
        return (np.arange(side)[:, None] * self.size + np.arange(side)).ravel()

    def image_indices(self, chunk: slice | Bools, width: int) -> Ints:
        """(blocks, size * size), where the samples of some blocks lie in the flattened image."""
        within = (np.arange(self.size)[:, None] * width + np.arange(self.size)).ravel()
        return (self.y[chunk] * width + self.x[chunk])[:, None] + within
