"""The squares of the probe lattice, which halve where more detail is needed.

A cell is named by its first sample. Its corners are in the order (0, 0), (1, 0), (0, 1), (1, 1).
"""

from functools import cache

import numpy as np

from ..common.threads import in_chunks
from ..common.vectors import Bools, Floats, Ints
from ..geometry.probes import NEIGHBOURHOOD
from ..uv.blocks import EMPTY, Blocks, place_keys

CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])


def corner_samples(blocks: Blocks, cells: Ints, side: int) -> Ints:
    """(cells, 4), the sample at each corner; where the chart does not reach it, the nearest that it does."""
    corners = np.stack([blocks.step(cells, dx * side, dy * side) for dx, dy in CORNERS], axis=1)
    if side == 1:  # such a cell is its first corner, and the others are only neighbours
        return corners
    cell, corner = np.nonzero(corners == EMPTY)
    square = blocks.square(side)
    rows, columns = np.divmod(np.arange(side * side), side)
    distances = (columns - side * CORNERS[:, :1]) ** 2 + (rows - side * CORNERS[:, 1:]) ** 2
    distances = distances.astype(np.int16)

    covered = blocks.covered(cells[cell, None] + square)
    nearest = np.where(covered, distances[corner], np.int16(4 * side * side)).argmin(axis=1)

    # Up to four cells meet at a corner, and all use the nearest of their offers.
    x, y = blocks.texels(cells[cell])
    chart = blocks.chart[blocks.split(cells[cell])[0]]
    places = place_keys(chart, x + side * CORNERS[corner, 0], y + side * CORNERS[corner, 1])
    order = np.lexsort((distances[corner, nearest], places))
    is_first = np.diff(places[order], prepend=-1) != 0
    offers = (cells[cell] + square[nearest])[order]
    corners[cell[order], corner[order]] = offers[is_first][np.cumsum(is_first) - 1]
    return corners


def assign_slots(blocks: Blocks, cells: Ints, side: int, corners: Ints, wanted: Bools) -> tuple[Ints, Ints]:
    """The samples at the `wanted` corners, once each, and their rising `Probes.slots`."""
    cell, corner = np.nonzero(wanted[:, :1] if side == 1 else wanted)
    samples, first = np.unique(corners[cell, corner], return_index=True)
    cells, corner = cells[cell[first]], corner[first]
    x, y = (texel // side + CORNERS[corner, axis] for axis, texel in enumerate(blocks.texels(cells)))
    tiles = place_keys(blocks.chart[blocks.split(cells)[0]], x // NEIGHBOURHOOD, y // NEIGHBOURHOOD)
    slots = (
        np.unique(tiles, return_inverse=True)[1] * NEIGHBOURHOOD + y % NEIGHBOURHOOD
    ) * NEIGHBOURHOOD + x % NEIGHBOURHOOD
    order = np.argsort(slots)
    return samples[order], slots[order]


def neighbours(rows: Ints, count: int) -> Ints:
    """(9, count), the row at each place of a 3 by 3 square about each row; 0 where there is none.

    `rows`, (cells, 4), numbers the probe at each corner.
    """
    around = np.zeros((9, count), np.int32)
    for corner, place in enumerate(CORNERS):
        for other, (dx, dy) in enumerate(CORNERS - place):
            own, others = rows[:, corner], rows[:, other]
            around[3 * dy + dx + 4, own] = np.where(others == own, 0, others)
    return around


def holds(blocks: Blocks, cells: Ints, side: int, samples: Ints) -> Bools:
    """Which cells hold any of the samples."""
    block, x, y = blocks.split(samples)
    return np.isin(cells, (block * blocks.size + (y & -side)) * blocks.size + (x & -side))


def at_true_corners(blocks: Blocks, cells: Ints, side: int, corners: Ints, values: Floats) -> Floats:
    """Carry `values`, (cells, 4, k), from displaced corner samples to the corners, along their slope."""
    places = np.stack(blocks.texels(corners), axis=-1) - np.stack(blocks.texels(cells), axis=-1)[:, None]
    displaced = np.flatnonzero((places != CORNERS * side).reshape(-1, 8).any(axis=1))
    places = (places[displaced] / side).astype(np.float32)
    centred = places - places.mean(axis=1, keepdims=True)
    spread = centred.transpose(0, 2, 1)
    # The ridge keeps the slope flat across a sliver, where the samples cannot tell it.
    slopes = np.linalg.inv(spread @ centred + 0.02 * np.eye(2, dtype=np.float32)) @ spread @ values[displaced]
    values = values.copy()
    values[displaced] += (CORNERS - places) @ slopes
    return values


def children(blocks: Blocks, cells: Ints, side: int) -> Ints:
    """The quarters of cells that hold any covered sample, in order."""
    half = side // 2
    quarters = (cells[:, None] + half * (CORNERS[:, 1] * blocks.size + CORNERS[:, 0])).ravel()
    return quarters[blocks.covered(quarters[:, None] + blocks.square(half)).any(axis=1)]


@cache
def bilinear(side: int) -> Floats:
    """(4, side * side), each corner's weight at each sample of a cell."""
    y, x = np.indices((side, side)).reshape(2, -1) / side
    return np.array([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y], np.float32)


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
