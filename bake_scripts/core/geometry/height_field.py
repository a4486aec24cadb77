"""A height map as geometry. Lengths are in widths of the map, whose corner is the origin."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..common.vectors import Floats, Ints, unit, unit_planes
from .probes import Probes, facing

Beyond = Literal["wrap", "symmetric"]
"""How numpy pads it."""

SMOOTHING_ROUNDS = 12
MAX_EDGE_STEP = 1.5
"""A step across the border this many times the largest one inside means that the image does not tile."""


def undo_terraces(heights: Floats, beyond: Beyond) -> Floats:
    """The smoothest slopes that round to an 8-bit image. Any other image is returned as it is."""
    levels = heights * np.float32(255)
    if np.abs(levels - np.rint(levels)).max() > 1e-3:
        return heights
    low, high = heights - np.float32(0.5 / 255), heights + np.float32(0.5 / 255)
    for _ in range(SMOOTHING_ROUNDS):
        around = np.pad(heights, 1, beyond)
        blurred = around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:] + heights
        heights = np.clip(blurred / 5, low, high)
    return heights


def edges_meet(heights: Floats) -> bool:
    steps = (np.abs(heights - np.roll(heights, 1, axis)).mean(axis=1 - axis) for axis in (0, 1))
    return all(step[0] <= MAX_EDGE_STEP * step[1:].max() + 0.5 / 255 for step in steps)


@dataclass(frozen=True, eq=False)
class HeightField:
    values: Floats
    """(height, width), at texel centres."""
    tiles: bool
    """Whether it repeats beyond its edges; otherwise it is mirrored."""
    most_cells: int
    """Along the longer side of the mesh, which is otherwise as fine as the image."""

    @property
    def beyond(self) -> Beyond:
        return "wrap" if self.tiles else "symmetric"

    @cached_property
    def cell_texels(self) -> Floats:
        """(2,), the size of the mesh's cells along x and y."""
        size = np.array(self.values.shape[::-1])
        return size / np.ceil(size * min(self.most_cells / size.max(), 1))

    @cached_property
    def grid(self) -> Floats:
        """(rows + 1, columns + 1), the heights of the mesh's vertices."""
        sizes = zip(self.values.shape[::-1], self.cell_texels, strict=True)
        return self._averaged(*(np.linspace(0, size, round(size / cell) + 1) for size, cell in sizes))

    def mesh(self) -> tuple[Floats, Ints]:
        """Vertices, (n, 3), and triangles, (m, 3)."""
        y, x = np.indices(self.grid.shape, np.float32) * np.float32(self._cell[::-1, None, None])
        index = np.arange(self.grid.size, dtype=np.int32).reshape(self.grid.shape)
        a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
        return np.dstack([x, y, self.grid]).reshape(-1, 3), np.dstack([a, b, c, a, c, d]).reshape(-1, 3)

    def placements(self) -> Floats:
        """(n, 4, 4), the mesh and enough copies of it to surround it."""
        extent = np.array([1, len(self.values) / self.values.shape[1]])
        reach = np.ceil(extent.max() / extent).clip(max=16).astype(int)
        steps = np.mgrid[-reach[0] : reach[0] + 1, -reach[1] : reach[1] + 1].reshape(2, -1).T
        flipped = (steps % 2) * (not self.tiles)
        matrices = np.tile(np.eye(4), (len(steps), 1, 1))
        matrices[:, [0, 1], [0, 1]] = 1 - 2 * flipped
        matrices[:, :2, 3] = (steps + flipped) * extent
        return matrices

    def normals(self, of_mesh: bool) -> Floats:
        """(3, height, width): those of the image, or those of as much as the mesh holds of it."""
        height, width = self.values.shape
        values = self._averaged(np.arange(width) + 0.5, np.arange(height) + 0.5) if of_mesh else self.values
        around = np.pad(values, 1, self.beyond) * np.float32(width / 2)
        slopes = around[1:-1, :-2] - around[1:-1, 2:], around[:-2, 1:-1] - around[2:, 1:-1]
        return unit_planes(np.stack([*slopes, np.ones_like(values)]))

    def probes(self, x: Ints, y: Ints, normals: Floats, bounds: Floats) -> Probes:
        """On the mesh at some texels, whose shading normals are (n, 3)."""
        # Off the centre, which lies on the edge between two triangles.
        cells, within = np.divmod(np.c_[x + 0.55, y + 0.45] / self.cell_texels, 1)
        (column, row), lower = cells.astype(int).T, within[:, 0] > within[:, 1]
        start, end = self.grid[row, column], self.grid[row + 1, column + 1]
        third = self.grid[row + ~lower, column + lower]
        rises = np.where(lower[:, None], np.c_[third - start, end - third], np.c_[end - third, third - start])
        positions = np.c_[(cells + within) * self._cell, start + (rises * within).sum(axis=1)]
        faces = unit(np.c_[-rises / self._cell, np.ones(len(x))])
        return Probes(positions, *facing(faces, normals), face_sizes=np.ones(len(x)), bounds=bounds)

    @property
    def _cell(self) -> Floats:
        return self.cell_texels / self.values.shape[1]

    def _averaged(self, xs: Floats, ys: Floats) -> Floats:
        """(ys, xs), the mean height over a cell's area about each place, which is given in texels."""
        values = self.values
        for centres, cell in zip((ys, xs), self.cell_texels[::-1], strict=True):
            margin = int(cell) + 1
            sums = np.cumsum(
                np.pad(values, ((margin + 1, margin), (0, 0)), self.beyond), axis=0, dtype=np.float64
            )
            index, share = np.divmod(centres + margin + np.array([[-cell / 2], [cell / 2]]), 1)
            index, share = index.astype(int), share[..., None]
            low, high = sums[index] * (1 - share) + sums[index + 1] * share
            values = ((high - low) / cell).astype(np.float32).T
        return values
