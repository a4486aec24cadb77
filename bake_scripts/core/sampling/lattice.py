"""The squares of the probe lattice, which halve where more detail is needed.

A cell is named by its first sample. Its corners are in the order (0, 0), (1, 0), (0, 1), (1, 1).
"""

from functools import cache

import numpy as np

from ..common.threads import in_chunks
from ..common.vectors import Bools, Floats, Ints
from ..uv.blocks import EMPTY, Blocks, place_keys

CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
CORNER_RIDGE = 0.03
"""Keeps a cell's slope flat across a sliver, where its corners cannot tell it."""


def corner_samples(blocks: Blocks, cells: Ints, side: int) -> Ints:
    """(cells, 4), the sample at each corner; where the chart does not reach it, the nearest that it does."""
    corners = np.stack([blocks.step(cells, dx * side, dy * side) for dx, dy in CORNERS], axis=1)
    if side == 1:  # such a cell is its first corner, and the others are only neighbours
        return np.where(corners == EMPTY, cells[:, None], corners)
    cell, corner = np.nonzero(corners == EMPTY)
    square = blocks.square(side)
    rows, columns = np.divmod(np.arange(side * side), side)
    distances = (columns - side * CORNERS[:, :1]) ** 2 + (rows - side * CORNERS[:, 1:]) ** 2
    distances = distances.astype(np.int16)

    def find_nearest(chunk: slice) -> Ints:
        covered = blocks.covered(cells[cell[chunk], None] + square)
        return np.where(covered, distances[corner[chunk]], np.int16(4 * side * side)).argmin(axis=1)

    nearest = np.concatenate(in_chunks(find_nearest, len(cell), side * side))

    # Up to four cells meet at a corner, and all use the nearest of their offers.
    x, y = blocks.texels(cells[cell])
    chart = blocks.chart[blocks.split(cells[cell])[0]]
    places = place_keys(chart, x + side * CORNERS[corner, 0], y + side * CORNERS[corner, 1])
    order = np.lexsort((distances[corner, nearest], places))
    is_first = np.diff(places[order], prepend=-1) != 0
    offers = (cells[cell] + square[nearest])[order]
    corners[cell[order], corner[order]] = offers[is_first][np.cumsum(is_first) - 1]
    return corners


def z_order(charts: Ints, x: Ints, y: Ints) -> Ints:
    """The order that keeps neighbouring places of a lattice together."""
    return np.argsort(charts.astype(np.int64) << 32 | _SPREAD.take(y) << 1 | _SPREAD.take(x))


_SPREAD: Ints = np.sum([(np.arange(1 << 15) >> bit & 1) << 2 * bit for bit in range(15)], axis=0)
"""Each number with a zero before each of its bits."""


def holds(blocks: Blocks, cells: Ints, side: int, samples: Ints) -> Bools:
    """Which cells hold any of the samples."""
    block, x, y = blocks.split(samples)
    return np.isin(cells, (block * blocks.size + (y & -side)) * blocks.size + (x & -side))


def at_true_corners(blocks: Blocks, cells: Ints, side: int, corners: Ints, values: Floats) -> Floats:
    """Carry `values`, (k, cells, 4), from displaced corner samples to the corners, along their slope."""
    columns, rows = (a - b for a, b in zip(blocks.texels(corners.T), blocks.texels(cells), strict=True))
    wanted_x, wanted_y = np.float32(CORNERS.T[..., None])
    displaced = np.flatnonzero(((columns != wanted_x * side) | (rows != wanted_y * side)).any(axis=0))
    x, y = (each[:, displaced].astype(np.float32) / side for each in (columns, rows))
    dx, dy = x - x.mean(axis=0), y - y.mean(axis=0)
    xx, yy, xy = (
        (dx * dx).sum(axis=0) + CORNER_RIDGE,
        (dy * dy).sum(axis=0) + CORNER_RIDGE,
        (dx * dy).sum(axis=0),
    )
    own = np.ascontiguousarray(values[:, displaced].transpose(0, 2, 1))
    with_x, with_y = (np.einsum("ckn,kn->cn", own, each) / (xx * yy - xy * xy) for each in (dx, dy))
    own += (yy * with_x - xy * with_y)[:, None] * (wanted_x - x)
    own += (xx * with_y - xy * with_x)[:, None] * (wanted_y - y)
    values = values.copy()
    values[:, displaced] = own.transpose(0, 2, 1)
    return values


def children(blocks: Blocks, cells: Ints, side: int) -> tuple[Ints, Ints]:
    """The quarters of cells that hold any covered sample, in order, and the index of each one's cell."""
    half = side // 2
    quarters = (cells[:, None] + half * (CORNERS[:, 1] * blocks.size + CORNERS[:, 0])).ravel()
    kept = np.flatnonzero(blocks.covered(quarters[:, None] + blocks.square(half)).any(axis=1))
    return quarters[kept], kept // 4


def corner_weights(x: Floats, y: Floats) -> Floats:
    """(4, n), each corner's weight at places in a cell, from 0 to 1."""
    return np.array([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y], np.float32)


@cache
def bilinear(side: int) -> Floats:
    """(4, side * side), each corner's weight at each sample of a cell."""
    y, x = np.indices((side, side)).reshape(2, -1) / side
    return corner_weights(x, y)


def unevenness(blocks: Blocks, cells: Ints, side: int, corners: Ints, normals: Floats) -> Floats:
    """(cells,), how far the normals inside each cell leave the blend of its corners', as a squared sine."""
    normals = normals.reshape(3, -1)
    square = blocks.square(side)

    def measure(chunk: slice) -> Floats:
        samples = cells[chunk, None] + square
        expected = normals.take(corners[chunk], axis=1)
        deviation = normals.take(samples, axis=1) - expected @ bilinear(side)
        deviation *= deviation
        return ((deviation[0] + deviation[1] + deviation[2]) * blocks.covered(samples)).max(axis=1)

    return np.concatenate(in_chunks(measure, len(cells), side * side))
