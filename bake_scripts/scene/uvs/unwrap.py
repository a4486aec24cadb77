"""A UV layout with even texel density and no overlap."""

from typing import NamedTuple

import numpy as np

from ...maps.raster import signed_areas
from ...maps.vectors import Floats, Ints, dot, unit
from .charts import Surface, cut, least_by, sum_by
from .fitness import shared_texels
from .packing import pack

SPLIT_ROUNDS = 6
MAX_LENGTH = 0.9
"""Of a chart, in sides of the map that all the charts' boxes would fill."""
CHECK_TEXELS_PER_TRIANGLE = 200
CHECK_SIDE = (1024, 8192)


class Unwrapped(NamedTuple):
    uvs: Floats
    """(face corners, 2)"""
    islands: int
    cramped: bool


def unwrap(surface: Surface, width: int, height: int) -> Unwrapped:
    charts, axes = cut(surface)
    projected = _project(surface, axes)
    charts = _separate_layers(surface, charts, axes, projected)
    flat, extents = _straighten(surface, charts, projected)
    shortened = _shorten(surface, charts, flat, extents, max(width, height) / min(width, height))
    if shortened.max() > charts.max():
        charts = shortened
        flat, extents = _straighten(surface, charts, projected)
    packing = pack(extents, width, height)
    of_corner = charts[surface.faces]
    local = flat / np.where(extents > 0, extents, 1)[of_corner]
    turned = packing.turned[of_corner]
    local[turned] = np.c_[1 - local[turned, 1], local[turned, 0]]
    uvs = packing.corners[of_corner] + local * packing.sizes[of_corner]
    return Unwrapped(uvs.astype(np.float32), len(extents), packing.cramped)


def _project(surface: Surface, axes: Floats) -> Floats:
    across = unit(np.cross(np.eye(3)[np.abs(axes).argmin(axis=1)], axes))
    return np.stack(
        [dot(surface.points, side[surface.faces]) for side in (across, np.cross(axes, across))], 1
    )


def _separate_layers(surface: Surface, charts: Ints, axes: Floats, projected: Floats) -> Ints:
    """Split the charts that cover themselves, as a spiral stair does, by depth and at last face by face."""
    area = np.abs(signed_areas(projected[surface.triangles])).sum()
    side = int(np.clip(np.sqrt(CHECK_TEXELS_PER_TRIANGLE * len(surface.triangles)), *CHECK_SIDE))
    depths = dot(_face_means(surface, surface.points), axes)
    suspects = np.full(len(charts), area > 0)
    for attempt in range(SPLIT_ROUNDS + 1):
        chosen = suspects[surface.triangle_faces]
        if not chosen.any():
            break
        faces = surface.triangle_faces[chosen]
        texels = _from_corner(projected, charts[surface.faces])[surface.triangles[chosen]] * (
            side / np.sqrt(area)
        )
        texels *= np.minimum(
            1, -(side / least_by(charts[faces], -texels.max(axis=(1, 2)) - 1))[charts[faces]]
        )[:, None, None]
        covered = np.unique(faces[shared_texels(texels, side, side, charts[faces]) > 0])
        if not len(covered):
            break
        suspects = np.isin(charts, charts[covered])
        if attempt < SPLIT_ROUNDS:
            lowest, highest = (
                sign * least_by(charts[covered], sign * depths[covered])[charts[suspects]] for sign in (1, -1)
            )
            labels = charts * 2
            labels[suspects] += depths[suspects] > (lowest + highest) / 2
        else:
            labels = charts.copy()
            labels[covered] = -1 - covered
        charts = surface.connected(labels)
    return charts


def _straighten(surface: Surface, charts: Ints, projected: Floats) -> tuple[Floats, Floats]:
    """Each chart at its true area, turned into a small, lying box at the origin; and the boxes' sizes."""
    of_corner, of_triangle = charts[surface.faces], charts[surface.triangle_faces]
    flat_areas = np.bincount(of_triangle, np.abs(signed_areas(projected[surface.triangles])))
    ratios = np.divide(
        np.bincount(charts, surface.areas), flat_areas, out=np.ones(len(flat_areas)), where=flat_areas > 0
    )
    points = _from_corner(projected, of_corner) @ (1, 1j) * np.sqrt(ratios.clip(1, 2))[of_corner]
    order = np.argsort(of_corner, kind="stable")
    starts = np.flatnonzero(np.diff(of_corner[order], prepend=-1))
    grouped, groups = points[order], of_corner[order]

    def box(angles: Floats) -> Floats:
        turned = grouped * np.exp(-1j * angles)[groups]
        return np.stack(
            [
                np.maximum.reduceat(c, starts) - np.minimum.reduceat(c, starts)
                for c in (turned.real, turned.imag)
            ],
            1,
        )

    angles = _likely_angles(surface, of_corner, points)
    boxes = np.array([box(each) for each in angles])
    best = boxes.prod(axis=2).argmin(axis=0), np.arange(len(starts))
    standing = boxes[best][:, 1] > boxes[best][:, 0]
    points *= np.exp(-1j * (angles[best] + standing * np.pi / 2))[of_corner]
    return _from_corner(np.c_[points.real, points.imag], of_corner), np.sort(boxes[best], axis=1)[:, ::-1]


def _likely_angles(surface: Surface, of_corner: Ints, points: np.ndarray) -> Floats:
    """(candidates, charts): along the longest edge, the main axis, the grain of the edges, and a few more."""
    count = of_corner.max() + 1

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(of_corner, values.real) + 1j * np.bincount(of_corner, values.imag)

    following = np.arange(1, len(points) + 1)
    starts = np.flatnonzero(np.diff(surface.faces, prepend=-1))
    following[np.r_[starts[1:], len(points)] - 1] = starts
    edges = points[following] - points
    spread = points - (total(points) / np.bincount(of_corner))[of_corner]
    longest = np.abs(edges) == -least_by(of_corner, -np.abs(edges))[of_corner]
    along = np.zeros(count)
    along[of_corner[longest]] = np.angle(edges[longest])
    fixed = np.repeat(np.arange(4)[:, None] * np.pi / 8, count, axis=1)
    return np.vstack([along, np.angle(total(spread**2)) / 2, np.angle(total(edges**4)) / 4, fixed])


def _shorten(surface: Surface, charts: Ints, flat: Floats, extents: Floats, aspect: float) -> Ints:
    """Cut up the charts whose length would set the scale for all."""
    limit = MAX_LENGTH * np.sqrt(extents.prod(axis=1).sum() * aspect)
    if not 0 < limit * 2 < extents.max():
        return charts
    pieces = np.ceil(extents[:, 0] / limit).astype(np.int64)[charts]
    along = _face_means(surface, flat)[:, 0] / np.maximum(extents[charts, 0], limit)
    return surface.connected(charts * (pieces.max() + 1) + (along * pieces).astype(np.int64))


def _face_means(surface: Surface, values: Floats) -> Floats:
    return sum_by(surface.faces, values) / np.bincount(surface.faces)[:, None]


def _from_corner(points: Floats, groups: Ints) -> Floats:
    """Each group moved so that its box starts at the origin."""
    return points - np.stack([least_by(groups, column) for column in points.T], axis=1)[groups]
