"""Finding the discs that others hide for certain, so that only a structure's skin is drawn."""

import math

import numpy as np

from ...core.common.vectors import Floats, Ints

TYPICAL_RADIUS_IN_CELLS = 3.0
MAX_GROWTH_STEPS = 8
BATCH = 2**16


def unhidden(points: Floats, camera: Floats, shape: tuple[int, int]) -> Ints:
    """Indices, in order, of the discs that may show. No disc that covers a pixel is left out.

    `points` (5, n) has rows x, y, z, radius and 1, smallest radius first; `camera` (3, 5) takes them to
    column, row and depth in a buffer of `shape`.

    Depths of the centres go into a grid of square cells. Spreading each over the cells that its disc is sure
    to fill gives a depth behind which nothing shows; a disc is hidden if it is behind that in every cell
    that it might touch.
    """
    radii = points[3]
    cell = max(round(float(radii[len(radii) // 2]) / TYPICAL_RADIUS_IN_CELLS), 1)
    width = shape[1] // cell + 2
    cells, depths = _locate(points, camera, cell, width)
    cover: Floats = np.full((shape[0] // cell + 2) * width, np.inf, np.float32)

    end = len(radii)
    steps = min(int(radii[len(radii) * 9 // 10] / cell), MAX_GROWTH_STEPS)
    for step in range(steps, -1, -1):  # the largest discs go in first, and so spread furthest
        start = count_below(radii, _radius_to_fill(step, cell))
        np.minimum.at(cover, cells[start:end], depths[start:end])
        end = start
        if step and start < len(radii):
            across = _spread(np.minimum, cover, 1)
            if step % 2:
                cover = np.minimum(across, _spread(np.minimum, cover, width), out=across)
            else:
                cover = _spread(np.minimum, across, width)
    if cell == 1:
        _cover_with_specks(cover, points[:, :end], camera, cells, depths)

    shows = np.empty(len(radii), bool)
    start, reach = 0, 0
    while start < len(radii):
        end = count_below(radii, reach * cell + 0.49)
        np.less_equal(depths[start:end], cover.take(cells[start:end]), out=shows[start:end])
        start, stride = end, reach // 4 + 1
        if start < len(radii):
            cover = _spread(np.maximum, _spread(np.maximum, cover, stride), stride * width)
            reach += stride
    return np.flatnonzero(shows)


def project(camera: Floats, points: Floats) -> Floats:
    """`camera @ points`, without the threads of BLAS, which would compete with ours."""
    return np.einsum("ij,jn->in", camera, points)


def count_below(radii: Floats, radius: float) -> int:
    return int(np.searchsorted(radii, np.float32(radius)))


def _locate(points: Floats, camera: Floats, cell: int, width: int) -> tuple[Ints, Floats]:
    """The flat index of each centre's cell, and its depth."""
    to_cells = camera.copy()
    to_cells[:2, 4] += 0.5
    to_cells[:2] /= cell
    cells, depths = np.empty(points.shape[1], np.intp), np.empty(points.shape[1], np.float32)
    for start in range(0, len(cells), BATCH):
        batch = slice(start, start + BATCH)
        seen = project(to_cells, points[:, batch])
        column, row = seen[:2].astype(np.int32)
        cells[batch], depths[batch] = row * width + column, seen[2]
    return cells, depths


def _radius_to_fill(steps: int, cell: int) -> float:
    """The radius that covers an octagon of cells, grown by a cross and a square in turn, from any centre."""
    slack = cell - 0.49
    return math.hypot(steps * cell + slack, steps // 2 * cell + slack)


def _cover_with_specks(cover: Floats, specks: Floats, camera: Floats, cells: Ints, depths: Floats) -> None:
    """A disc too small to be sure of its own pixel is tested against it. One that misses shows nowhere."""
    for start in range(0, specks.shape[1], BATCH):
        batch = slice(start, min(start + BATCH, specks.shape[1]))
        offsets = project(camera[:2], specks[:, batch])
        offsets -= np.rint(offsets)
        margins = specks[3, batch] - np.sqrt(offsets[0] ** 2 + offsets[1] ** 2)
        hits = np.flatnonzero(margins > 0.01) + start
        np.minimum.at(cover, cells[hits], depths[hits])
        depths[np.flatnonzero(margins < -0.01) + start] = np.nan


def _spread(combine: np.ufunc, grid: Floats, offset: int) -> Floats:
    """Each entry of a flat grid, combined with the entries `offset` before and after it."""
    spread = np.empty_like(grid)
    spread[:offset] = grid[:offset]
    combine(grid[offset:], grid[:-offset], out=spread[offset:])
    combine(spread[:-offset], grid[offset:], out=spread[:-offset])
    return spread
