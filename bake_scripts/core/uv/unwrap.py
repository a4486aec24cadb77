"""A UV layout with even texel density and no overlap."""

from typing import NamedTuple

import numpy as np

from ..common.vectors import Bools, Floats, Ints, dot, unit
from .fitness import shared_texels
from .packing import pack
from .raster import signed_areas
from .segmentation import FaceSet, cut, least_by, most_by, sum_by

SPLIT_ROUNDS = 6
TRIM_ROUNDS = 4
MAX_LENGTH = 1.4
"""A chart is cut up if it is this many times as long as a map that just holds all the charts."""
MIN_FILL = 0.45
MAX_WASTE = 0.002
"""A chart is cut up if it fills too little of its box, and so wastes more than this share of the map."""
SAMPLES_PER_TRIANGLE = 100
SAMPLE_GRID = (512, 4096)


class Unwrapped(NamedTuple):
    uvs: Floats
    """(face corners, 2)"""
    islands: int
    cramped: bool


def unwrap(face_set: FaceSet, width: int, height: int) -> Unwrapped:
    charts, axes = cut(face_set)
    projected = _project(face_set, axes)
    charts = _separate_layers(face_set, charts, axes, projected)
    flat, extents = _straighten(face_set, charts, projected)
    for _ in range(TRIM_ROUNDS):
        trimmed = _trim(face_set, charts, flat, extents, max(width, height) / min(width, height))
        if trimmed.max() == charts.max():
            break
        charts = trimmed
        flat, extents = _straighten(face_set, charts, projected)
    packing = pack(extents, width, height)
    of_corner = charts[face_set.faces]
    local = flat / np.where(extents > 0, extents, 1)[of_corner]
    turned = packing.turned[of_corner]
    local[turned] = np.c_[1 - local[turned, 1], local[turned, 0]]
    uvs = packing.corners[of_corner] + local * packing.sizes[of_corner]
    return Unwrapped(uvs.astype(np.float32), len(extents), packing.cramped)


def _project(face_set: FaceSet, axes: Floats) -> Floats:
    across = unit(np.cross(np.eye(3)[np.abs(axes).argmin(axis=1)], axes))
    return np.stack(
        [dot(face_set.points, side[face_set.faces]) for side in (across, np.cross(axes, across))], 1
    )


def _separate_layers(face_set: FaceSet, charts: Ints, axes: Floats, projected: Floats) -> Ints:
    """Split the charts that cover themselves, as a spiral stair does, by depth and at last face by face."""
    depths = dot(_face_means(face_set, face_set.points), axes)
    may_overlap = np.ones(len(charts), bool)
    for _ in range(SPLIT_ROUNDS):
        covered = _covered_faces(face_set, charts, projected, may_overlap)
        if not len(covered):
            return charts
        may_overlap = np.isin(charts, charts[covered])
        lowest, highest = (
            by(charts[covered], depths[covered])[charts[may_overlap]] for by in (least_by, most_by)
        )
        labels = charts * 2
        labels[may_overlap] += depths[may_overlap] > (lowest + highest) / 2
        charts = face_set.connected(labels)
    covered = _covered_faces(face_set, charts, projected, may_overlap)
    charts[covered] = -1 - covered
    return face_set.connected(charts)


def _covered_faces(face_set: FaceSet, charts: Ints, projected: Floats, may_overlap: Bools) -> Ints:
    """Of the faces that may overlap another in their chart, those that do."""
    grid = int(np.clip(np.sqrt(SAMPLES_PER_TRIANGLE * len(face_set.triangles)), *SAMPLE_GRID))
    of_corner = charts[face_set.faces]
    points = _from_corner(projected, of_corner)
    spans = np.maximum(most_by(of_corner, np.maximum(*points.T)), np.sqrt(face_set.areas.sum()) or 1)
    chosen = may_overlap[face_set.triangle_faces]
    faces, texels = (
        face_set.triangle_faces[chosen],
        (points * (grid / spans)[of_corner, None])[face_set.triangles[chosen]],
    )
    return np.unique(faces[shared_texels(texels, grid, grid, charts[faces]) > 0])


def _straighten(face_set: FaceSet, charts: Ints, projected: Floats) -> tuple[Floats, Floats]:
    """Charts at true area, each turned to fit a small, wide box so that it packs well; and the box sizes."""
    of_corner, of_triangle = charts[face_set.faces], charts[face_set.triangle_faces]
    flat_areas = np.bincount(of_triangle, np.abs(signed_areas(projected[face_set.triangles])))
    ratios = np.divide(
        np.bincount(charts, face_set.areas), flat_areas, out=np.ones(len(flat_areas)), where=flat_areas > 0
    )
    points = _from_corner(projected, of_corner) @ (1, 1j) * np.sqrt(ratios.clip(1, 2))[of_corner]
    order = np.argsort(of_corner, kind="stable")
    starts = np.flatnonzero(np.diff(of_corner[order], prepend=-1))
    grouped, groups = points[order], of_corner[order]

    def box(angles: Floats) -> Floats:
        turned = grouped * np.exp(-1j * angles)[groups]
        sides = [
            np.maximum.reduceat(c, starts) - np.minimum.reduceat(c, starts)
            for c in (turned.real, turned.imag)
        ]
        return np.stack(sides, axis=1)

    angles = _likely_angles(face_set, of_corner, points)
    boxes = np.array([box(each) for each in angles])
    best = boxes.prod(axis=2).argmin(axis=0), np.arange(len(starts))
    standing = boxes[best][:, 1] > boxes[best][:, 0]
    points *= np.exp(-1j * (angles[best] + standing * np.pi / 2))[of_corner]
    return _from_corner(np.c_[points.real, points.imag], of_corner), np.sort(boxes[best], axis=1)[:, ::-1]


def _likely_angles(face_set: FaceSet, of_corner: Ints, points: np.ndarray) -> Floats:
    """(candidates, charts): along the longest edge, the main axis, the grain of the edges, and a few more."""
    count = of_corner.max() + 1

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(of_corner, values.real) + 1j * np.bincount(of_corner, values.imag)

    following = np.arange(1, len(points) + 1)
    starts = np.flatnonzero(np.diff(face_set.faces, prepend=-1))
    following[np.r_[starts[1:], len(points)] - 1] = starts
    edges = points[following] - points
    spread = points - (total(points) / np.bincount(of_corner))[of_corner]
    longest = np.abs(edges) == most_by(of_corner, np.abs(edges))[of_corner]
    along = np.zeros(count)
    along[of_corner[longest]] = np.angle(edges[longest])
    fixed = np.repeat(np.arange(4)[:, None] * np.pi / 8, count, axis=1)
    return np.vstack([along, np.angle(total(spread**2)) / 2, np.angle(total(edges**4)) / 4, fixed])


def _trim(face_set: FaceSet, charts: Ints, flat: Floats, extents: Floats, aspect: float) -> Ints:
    """Cut up the charts that pack badly: those whose length would set the scale for all, and hollow ones."""
    boxes, areas = extents.prod(axis=1), np.bincount(charts, face_set.areas)
    pieces = np.ones((len(extents), 2), np.int64)
    hollow = (areas < MIN_FILL * boxes) & (boxes - areas > MAX_WASTE * boxes.sum())
    pieces[hollow, 0] = 2
    pieces[hollow & (extents[:, 0] < 2 * extents[:, 1]), 1] = 2
    if side := np.sqrt(boxes.sum() * aspect):
        long = extents[:, 0] > MAX_LENGTH * side
        pieces[long, 0] = np.ceil(extents[long, 0] / side).clip(max=len(charts))
    if (pieces == 1).all():
        return charts
    cells = (_face_means(face_set, flat) * (pieces / np.where(extents > 0, extents, 1))[charts]).astype(
        np.int64
    )
    along, across = np.minimum(cells, pieces[charts] - 1).T
    return face_set.connected((charts * pieces.max() + along) * 2 + across)


def _face_means(face_set: FaceSet, values: Floats) -> Floats:
    return sum_by(face_set.faces, values) / np.bincount(face_set.faces)[:, None]


def _from_corner(points: Floats, groups: Ints) -> Floats:
    """Each group moved so that its box starts at the origin."""
    return points - np.stack([least_by(groups, column) for column in points.T], axis=1)[groups]
