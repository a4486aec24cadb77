"""Cutting a surface into charts that lie flat when seen along one axis each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..common.vectors import Floats, Ints, dot, length, unit
from ..geometry.topology import components, hash_rows, shared_edges

MIN_COSINE = 0.5
"""No face is squashed to less than half by its chart's axis."""
MERGE_ROUNDS = 4
# Tilted a little, so that the common slope of 45 degrees is no toss-up between two sides.
_TILTED = unit(np.array([(1, 0.03, 0.02), (-0.03, 1, 0.01), (-0.02, -0.01, 1)]))
BOX_SIDES = np.r_[_TILTED, -_TILTED]


@dataclass(frozen=True, eq=False)
class FaceSet:
    points: Floats
    """(face corners, 3)"""
    faces: Ints
    """(face corners,), the face of each corner, ascending from 0."""
    triangles: Ints
    """(triangles, 3), indices of corners."""
    objects: Ints | int = 0
    """(face corners,); faces of different objects never share a chart."""

    @cached_property
    def triangle_faces(self) -> Ints:
        return self.faces[self.triangles[:, 0]]

    @cached_property
    def area_vectors(self) -> Floats:
        """(faces, 3), each face's normal times its area."""
        a, b, c = (self.points[column] for column in self.triangles.T)
        return sum_by(self.triangle_faces, np.cross(b - a, c - a) / 2)

    @cached_property
    def areas(self) -> Floats:
        return length(self.area_vectors)

    @cached_property
    def neighbours(self) -> Ints:
        """(2, pairs), the faces that share an edge."""
        ends = shared_edges(hash_rows(self.points, self.objects)[self.triangles])
        pairs = self.triangle_faces[ends[:, 0] // 3]
        return pairs[:, pairs[0] != pairs[1]]

    def connected(self, labels: Ints) -> Ints:
        """Number the connected runs of faces with equal labels."""
        one, other = self.neighbours
        alike = labels[one] == labels[other]
        return components(len(labels), one[alike], other[alike])


def join(face_sets: Sequence[FaceSet]) -> FaceSet:
    sizes = [len(each.points) for each in face_sets]
    first_corners = np.cumsum([0, *sizes])
    first_faces = np.cumsum([0, *(each.faces[-1] + 1 for each in face_sets)])
    return FaceSet(
        np.concatenate([each.points for each in face_sets]),
        np.concatenate([each.faces + first_faces[index] for index, each in enumerate(face_sets)]),
        np.concatenate([each.triangles + first_corners[index] for index, each in enumerate(face_sets)]),
        np.repeat(np.arange(len(face_sets)), sizes),
    )


def sum_by(groups: Ints, vectors: Floats) -> Floats:
    return np.stack([np.bincount(groups, column) for column in vectors.T], axis=1)


def least_by(groups: Ints, values: Floats) -> Floats:
    least = np.full(groups.max() + 1, np.inf, values.dtype)
    np.minimum.at(least, groups, values)
    return least


def most_by(groups: Ints, values: Floats) -> Floats:
    return -least_by(groups, -values)


def best_by(groups: Ints, scores: Floats) -> Ints:
    """The index of the highest score in each group that has any."""
    order = np.lexsort((-scores, groups))
    return order[np.diff(groups[order], prepend=-1) != 0]


def cut(face_set: FaceSet) -> tuple[Ints, Floats]:
    """The chart of each face, and the axis that each face is seen along, (faces, 3)."""
    normals = unit(face_set.area_vectors)
    sides = np.argmax(normals @ BOX_SIDES.T, axis=1)
    charts = face_set.connected(sides)
    axes = unit(sum_by(charts, face_set.area_vectors))
    steep = (least_by(charts, dot(normals, axes[charts])) < MIN_COSINE)[charts]
    axes[charts[steep]] = BOX_SIDES[sides[steep]]
    for _ in range(MERGE_ROUNDS):
        charts = _absorb_small_charts(face_set, normals, charts, axes)
    return face_set.connected(charts), axes[charts]


def _absorb_small_charts(face_set: FaceSet, normals: Floats, charts: Ints, axes: Floats) -> Ints:
    """Each chart joins the larger neighbour that is most like it, if that one's axis suits all its faces."""
    ranks = np.argsort(np.argsort(np.bincount(charts, face_set.areas, len(axes)), kind="stable"))
    pairs = charts[face_set.neighbours]
    pairs = pairs[:, pairs[0] != pairs[1]]
    first, second = ranks[pairs]
    small, large = np.where(first < second, pairs, pairs[::-1])
    best = best_by(small, dot(axes[small], axes[large]))
    own = np.arange(len(axes))
    goals = own.copy()
    goals[small[best]] = large[best]
    steep = (dot(normals, axes[goals[charts]]) < MIN_COSINE) & (face_set.areas > 0)
    goals[charts[steep]] = charts[steep]
    return np.where(goals[goals] == goals, goals, own)[charts]
