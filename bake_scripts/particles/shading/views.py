"""What a parallel light, or a camera, sees of a set of particles."""

from dataclasses import dataclass

import numpy as np

from ...core.common.vectors import Floats, Ints, length
from .culling import BATCH, project, unhidden
from .discs import draw_discs


@dataclass(frozen=True)
class PixelSpheres:
    """Particles measured in pixels from the middle of their bounding box, where float32 is precise enough."""

    points: Floats
    """(5, n) rows of x, y, z, radius and 1, smallest radius first."""
    order: Ints
    """Each point's index among the particles given."""
    half_size: Floats

    @classmethod
    def of(cls, positions: Floats, radii: Floats, resolution: int) -> "PixelSpheres":
        """The diagonal of the bounding box spans `resolution` pixels."""
        low, high = bounds(positions, radii)
        scale = resolution / length(high - low)
        order = np.argsort(radii)
        points = np.ones((5, len(radii)), np.float32)
        for axis, middle in enumerate((low + high) / 2):
            centred = positions[:, axis].astype(np.float64) - middle
            points[axis] = (centred * scale).astype(np.float32)[order]
        points[3] = radii[order] * scale
        return cls(points, order, (high - low) * (scale / 2))


@dataclass(frozen=True)
class ParallelView:
    camera: Floats
    """(3, 5) from the spheres' points to column, row and depth."""
    buffer: Ints
    """(rows, columns) the rank of the disc on top; len(drawn) for the background."""
    ranks: Ints
    """Of the drawn points; 0 is the nearest."""
    drawn: Ints
    """Indices of the spheres that were not culled, in order."""
    depths: Floats
    """Of the drawn points."""


def bounds(positions: Floats, radii: Floats) -> tuple[Floats, Floats]:
    low, high = np.array([(column.min(), column.max()) for column in positions.T], np.float64).T
    return low - radii.max(), high + radii.max()


def project_view(spheres: PixelSpheres, axes: Floats) -> ParallelView:
    """Draw each particle as a flat disc at the depth of its centre."""
    largest = spheres.points[3, -1]
    half = np.ceil(np.abs(axes[:2]) @ spheres.half_size + 2 + largest / 4).astype(int)
    camera = np.c_[axes, np.zeros(3), (*(half - 0.5), 0)].astype(np.float32)
    shape = (int(2 * half[1]), int(2 * half[0]))

    chosen = unhidden(spheres.points, camera, shape)
    if not len(chosen):
        return ParallelView(camera, np.zeros(shape, np.uint8), chosen, chosen, np.empty(0, np.float32))
    x, y, depths, radii = np.empty((4, len(chosen)), np.float32)
    for start in range(0, len(chosen), BATCH):
        batch = slice(start, start + BATCH)
        points = spheres.points.take(chosen[batch], axis=1)
        x[batch], y[batch], depths[batch] = project(camera, points)
        radii[batch] = points[3]
    return ParallelView(camera, *draw_nearest(x, y, depths, radii, shape), chosen, depths)


def draw_nearest(
    x: Floats, y: Floats, depths: Floats, radii: Floats, shape: tuple[int, int]
) -> tuple[Ints, Ints]:
    """The rank of the nearest disc at each pixel, and each disc's rank. The larger disc wins a tie."""
    far = depths.max()
    nearness = ((far - depths) * (0xFFFF / max(float(far - depths.min()), 1))).astype(np.uint16)
    ranks = np.empty(len(depths), np.min_scalar_type(len(depths)))
    farthest_first = np.argsort(nearness, kind="stable")  # a radix sort, for 16 bits
    ranks[farthest_first] = np.arange(len(depths), dtype=ranks.dtype)[::-1]
    return draw_discs(x, y, radii, ranks, shape), ranks
