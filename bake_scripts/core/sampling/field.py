"""Estimated occlusion at every sample of a map."""

from dataclasses import dataclass

import numpy as np

from ..common.vectors import Floats, Ints
from ..uv.blocks import Blocks
from . import lattice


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
    hidden_charts: Ints
    """The charts that lie wholly inside other solids."""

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
