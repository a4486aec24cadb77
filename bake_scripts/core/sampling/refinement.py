"""One round's lattice, what is known at its probes, and how the next round inherits both."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..common.vectors import Bools, Floats, Ints, dot_planes
from ..uv.blocks import EMPTY, Blocks
from . import lattice
from .probe_graph import link_corners
from .visible_error import display_slope, inner_errors, normal_errors


class Grid:
    """Square cells of one size, with a probe at each corner."""

    def __init__(self, blocks: Blocks, cells: Ints, side: int, corner_samples: Ints) -> None:
        self.blocks, self.cells, self.side, self.corner_samples = blocks, cells, side, corner_samples
        self.samples, first, corners = np.unique(corner_samples, return_index=True, return_inverse=True)
        self.corners: Ints = corners.reshape(-1, 4)
        """(cells, 4), each corner's probe."""
        self.first_cell: Ints = first // 4
        """(probes,), one of each probe's cells."""
        self.x, self.y = blocks.texels(self.samples)
        self.chart: Ints = blocks.chart[blocks.split(self.samples)[0]]
        self.graph = link_corners(self.corners, self.x, self.y, side)

    @classmethod
    def coarsest(cls, blocks: Blocks) -> "Grid":
        cells = np.flatnonzero(blocks.patches.max(axis=(1, 2)) != EMPTY) * blocks.size**2
        return cls(blocks, cells, blocks.size, lattice.corner_samples(blocks, cells, blocks.size))

    def finer(self, split: Bools) -> tuple["Grid", Ints]:
        """The quarters of some cells, and for each of their probes the index of a cell of this grid."""
        parents = np.flatnonzero(split)
        cells, parent = lattice.children(self.blocks, self.cells[parents], self.side)
        corners = lattice.corner_samples(self.blocks, cells, self.side // 2)
        if self.side == 2:  # a cell of one texel needs no other corners, so it keeps only those that are free
            free = np.isin(corners, np.r_[cells, self.samples], kind="table")
            corners = np.where(free, corners, cells[:, None])
        grid = Grid(self.blocks, cells, self.side // 2, corners)
        return grid, parents[parent[grid.first_cell]]

    def in_z_order(self, chosen: Bools) -> Ints:
        rows = np.flatnonzero(chosen)
        x, y = ((each[rows] + self.side // 2) // self.side for each in (self.x, self.y))
        return rows[lattice.z_order(self.chart[rows], x, y)]


@dataclass(eq=False)
class Estimates:
    """For each probe of a grid."""

    values: Floats
    """(4, probes): the residual and then A."""
    variances: Floats
    """(2, probes): of the whole residual, and of A."""
    sees_sky: Bools
    behind_faces: Bools

    @classmethod
    def blank(cls, count: int) -> "Estimates":
        values, variances = np.zeros((4, count), np.float32), np.ones((2, count), np.float32)
        return cls(values, variances, np.ones(count, bool), np.zeros(count, bool))


class FinishedRound(NamedTuple):
    """What a round leaves to the next."""

    grid: Grid
    estimates: Estimates
    buried: Bools
    corner_values: Floats
    """(4 channels, cells, 4 corners)"""
    edge_errors: Floats
    """(4, cells), as `visible_error.edge_errors` gives them."""


def inherit(
    coarse: FinishedRound, grid: Grid, parent: Ints, normals: Floats
) -> tuple[Estimates, Floats, Ints]:
    """Blended estimates for a finer grid, the error to expect of each, and each probe's old row or -1."""
    old, before = coarse.grid, coarse.estimates
    left, bottom = old.blocks.texels(old.cells[parent])
    across, up = (
        (each.astype(np.float32) / old.side).clip(0, 1) for each in (grid.x - left, grid.y - bottom)
    )
    blend = lattice.corner_weights(across, up)
    corners = np.ascontiguousarray(old.corners[parent].T)
    values = np.einsum("cnk,kn->cn", coarse.corner_values.take(parent, axis=1), blend)
    variances = np.einsum("ckn,kn->cn", before.variances.take(corners, axis=1), blend)

    edges = coarse.edge_errors.take(parent, axis=1)
    off_lattice = (grid.x | grid.y) % grid.side != 0
    errors = np.where(off_lattice, edges.max(axis=0), inner_errors(edges, across, up))
    blended_normals = np.einsum("ckn,kn->cn", normals.take(old.samples[corners], axis=1), blend)
    lean = normals.take(grid.samples, axis=1) - blended_normals
    errors = np.hypot(errors, normal_errors(dot_planes(lean, lean), values[3]))
    variances[1] += (errors / display_slope(values[3])) ** 2

    nearest = corners[(across > 0.5) + 2 * (up > 0.5), np.arange(len(parent))]
    buried = coarse.buried.take(corners).all(axis=0)
    rows = np.searchsorted(old.samples, grid.samples).clip(max=len(old.samples) - 1)
    rows[old.samples[rows] != grid.samples] = -1
    kept = np.flatnonzero(rows >= 0)
    nearest[kept], buried[kept], errors[kept] = rows[kept], coarse.buried[rows[kept]], 0
    values[:, kept], variances[:, kept] = before.values[:, rows[kept]], before.variances[:, rows[kept]]
    return Estimates(values, variances, ~buried, before.behind_faces[nearest] | buried), errors, rows
