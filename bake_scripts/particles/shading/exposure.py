"""How much light reaches each particle, counted in pixels from many directions."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from ...core.common.progress import Progress
from ...core.common.vectors import Floats, Ints, dot
from ...core.geometry.directions import camera_axes, fibonacci_sphere, spiral
from .culling import BATCH, project
from .views import ParallelView, PixelSpheres, project_view

SPECK_SLACK = 3  # pixels of depth, so that a sloping surface of specks does not shade itself
MAX_THREADS = 8
PARTICLES_IN_FLIGHT = 24_000_000  # over all threads, each of which needs about 25 bytes a particle


def light_directions(samples: int, sky: str) -> Floats:
    """Unit vectors (samples, 3) towards the lights."""
    if sky == "all":  # OVITO's own lights, so that results agree particle by particle
        return -spiral(np.linspace(1, -1, samples))[:, (0, 2, 1)]
    upper = fibonacci_sphere(2 * samples)[:samples]
    return upper[:, (0, 2, 1)] if sky == "upper-y" else upper


def gather_light(spheres: PixelSpheres, directions: Floats, specks: int, progress: Progress) -> Floats:
    """(4, n): each sphere's mean of lit share times light direction, in three rows, then of lit share.

    The first `specks` spheres are too small to count pixels on, so a depth test lights each as a whole.
    """
    light = np.zeros((4, len(spheres.order)), np.float32)
    weights = (np.c_[directions, np.ones(len(directions))] / len(directions)).astype(np.float32)
    for index, (lit, shares) in enumerate(_each_light(spheres, directions, specks)):
        for row, weight in zip(light, weights[index], strict=True):
            np.add.at(row, lit, shares * weight)
        progress((index + 1) / len(directions), "Lighting particles")
    return light


def _each_light(spheres: PixelSpheres, directions: Floats, specks: int) -> Iterator[tuple[Ints, Floats]]:
    """Yields in the order of the lights, so that sums do not depend on which thread ends first."""
    # Two pixels of a light's image take about as much memory as one particle.
    load = len(spheres.order) + int(2 * dot(spheres.half_size, spheres.half_size))
    threads = max(min(os.cpu_count() or 1, MAX_THREADS, PARTICLES_IN_FLIGHT // load), 1)
    with ThreadPoolExecutor(threads) as pool:
        waiting: deque[Future[tuple[Ints, Floats]]] = deque()
        for direction in directions:
            waiting.append(pool.submit(_lit_shares, spheres, direction, specks))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _lit_shares(spheres: PixelSpheres, direction: Floats, specks: int) -> tuple[Ints, Floats]:
    view = project_view(spheres, camera_axes(direction))
    pixels = _pixel_counts(view)
    counted = np.flatnonzero((pixels > 0) & (view.drawn >= specks))
    lit = view.drawn[counted]
    shares = pixels[counted] / (np.pi * spheres.points[3].take(lit) ** 2)
    if specks:
        lit = np.r_[lit, _lit_specks(spheres.points[:, :specks], view)]
        shares = np.r_[shares, np.ones(len(lit) - len(shares), np.float32)]
    return lit, shares


def _pixel_counts(view: ParallelView) -> Floats:
    """How many pixels each drawn disc holds, counted by runs, which are far fewer than pixels."""
    ranks = view.buffer.ravel()
    ends = np.flatnonzero(ranks[1:] != ranks[:-1])
    by_rank = np.bincount(ranks[ends], np.diff(ends, prepend=-1), len(view.drawn) + 1)
    return by_rank.astype(np.float32)[view.ranks]


def _lit_specks(specks: Floats, view: ParallelView) -> Ints:
    """Those with nothing in front of them at the nearest pixel."""
    by_rank = np.full(len(view.drawn) + 1, np.inf, np.float32)
    by_rank[view.ranks] = view.depths + SPECK_SLACK
    front = by_rank[view.buffer]
    lit = np.empty(specks.shape[1], bool)
    for start in range(0, len(lit), BATCH):
        x, y, depths = project(view.camera, specks[:, start : start + BATCH])
        lit[start : start + BATCH] = depths <= front[np.rint(y).astype(np.intp), np.rint(x).astype(np.intp)]
    return np.flatnonzero(lit)
