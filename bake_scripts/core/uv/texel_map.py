"""The point of the model behind every texel of a map."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..common.errors import DiraoError
from ..common.threads import in_chunks
from ..common.vectors import Bools, Floats, Ints, expand, length, unit_planes
from ..geometry.part import Part
from ..geometry.probes import Probes
from ..geometry.topology import following
from ..geometry.triangles import Triangles
from .blocks import EMPTY, Blocks
from .charts import find_charts
from .raster import Spans, coverage, signed_areas, spans

LATTICE = 256
"""Blocks are sized so that about this many fit across the map, whatever its resolution."""
MAX_STACKED_TEXELS = 1 << 26
OUTLINE_INSET_TEXELS = 0.25
FOOTPRINT_TEXELS = 0.5
"""Wide enough to anti-alias; the filter that reads the map adds the rest of the blur."""


class TexelMap:
    """Each sample is covered by a *patch*: a triangle, or one point of a triangle's edge.

    Points of edges stand in for the texels that a chart touches without covering their centres, so that
    an island thinner than a texel still gets values.
    """

    def __init__(self, parts: Sequence[Part], width: int, height: int) -> None:
        self.width, self.height = width, height
        self.triangles = Triangles(parts)
        self.uvs: Floats = self.triangles.local("uvs") * np.float32([width, height])
        """(triangles, 3, 2), in texels."""
        self.charts = find_charts(self.triangles, self.uvs)
        self._refuse_deep_stacks()

        runs = spans(self.uvs, width, height)
        depth = coverage(runs, width, height)
        self.stacked: Bools | None = (depth > 1).ravel() if depth.max() > 1 else None
        """Which texels several faces share, if any do."""
        x, y, edge_triangles, edge_weights = self._outline_points(depth)

        self._triangle = np.r_[np.arange(len(self.uvs)), edge_triangles]
        """(patches,)"""
        fixed = np.zeros((8, len(x)), np.float32)
        fixed[2:4] = edge_weights.T
        self._affine = np.c_[_weight_gradients(self.uvs), fixed]
        """(8, patches): a texel, the weights there, and their change along x and along y."""

        points = np.arange(len(self.uvs), len(self._triangle)), y, x, x + 1
        runs = Spans(*(np.r_[a, b].astype(np.int32) for a, b in zip(runs, points, strict=True)))
        size = 1 << max(round(np.log2(np.sqrt(width * height) / LATTICE)), 0)
        self.blocks = Blocks.from_spans(runs, self.charts.of_triangle[self._triangle], size)

    def probes(self, samples: Ints) -> Probes:
        patches = self.blocks.patches.take(samples)
        affine = self._affine.take(patches, axis=1).astype(np.float64)
        u, v = _weights(affine, *self.blocks.texels(samples))
        # A footprint stays on its own triangle, or it would dip under a neighbour that rises from it.
        reach = np.abs([affine[4:6], affine[6:8]]).sum(axis=0)
        reach = np.r_[reach, np.abs([affine[4] + affine[5], affine[6] + affine[7]]).sum(axis=0)[None]]
        fit = (
            (2 * np.array([u, v, 1 - u - v]) / np.maximum(reach, 1e-12)).min(axis=0).clip(0, FOOTPRINT_TEXELS)
        )
        steps = (affine[4:] * fit).T.reshape(-1, 2, 2)
        return self.triangles.probes(self._triangle[patches], np.c_[u, v].clip(0, 1), steps)

    def anchors(self) -> tuple[Ints, Floats]:
        """The sample nearest the middle of each block, and the world-space sides of a texel there."""
        size = self.blocks.size
        patches = self.blocks.patches.reshape(len(self.blocks), size * size)
        rows, columns = np.divmod(np.arange(size * size), size)
        by_distance = np.argsort(np.hypot(rows - size / 2, columns - size / 2), kind="stable")
        within = np.full(len(patches), by_distance[0])
        missed = np.flatnonzero(patches[:, by_distance[0]] == EMPTY)
        within[missed] = by_distance[(patches[missed][:, by_distance] != EMPTY).argmax(axis=1)]
        samples = np.arange(len(patches)) * size * size + within
        triangles = self._triangle[patches.take(samples)]
        steps = self._affine[4:, triangles].T.reshape(-1, 2, 2)
        return samples, steps @ np.stack(self.triangles.edges(triangles), axis=1)

    def locate(self, chunk: slice | Ints) -> tuple[Ints, Floats, Floats]:
        """For the samples of some blocks, (blocks, size * size): the triangle and its two weights.

        Empty samples get harmless values.
        """
        size = self.blocks.size
        patches = self.blocks.patches[chunk].reshape(-1, size * size)
        rows, columns = np.divmod(np.arange(size * size, dtype=np.float32), size)
        x = self.blocks.x[chunk, None].astype(np.float32) + columns
        y = self.blocks.y[chunk, None].astype(np.float32) + rows
        return self._triangle.take(patches), *_weights(self._affine.take(patches, axis=1), x, y)

    def normals(self) -> Floats:
        """The world-space shading normal of every sample, (3, blocks, size * size)."""
        table = corner_table(self.triangles.normals)
        normals = np.empty((3, len(self.blocks), self.blocks.size**2), np.float32)

        def fill(chunk: slice) -> None:
            normals[:, chunk] = unit_planes(interpolate(table, *self.locate(chunk)))

        in_chunks(fill, len(self.blocks), self.blocks.size**2)
        return normals

    @cached_property
    def block_parts(self) -> Ints:
        """(blocks,), the part that each block belongs to."""
        part_of_chart = np.zeros(len(self.uvs), np.int64)
        part_of_chart[self.charts.of_triangle] = self.triangles.part
        return part_of_chart[self.blocks.chart]

    def without(self, samples: Ints) -> "TexelMap":
        """The same map with some samples uncovered."""
        if not len(samples):
            return self
        rest = copy(self)
        rest.blocks = replace(self.blocks, patches=self.blocks.patches.copy())
        rest.blocks.patches.reshape(-1)[samples] = EMPTY
        return rest

    def _refuse_deep_stacks(self) -> None:
        texels = self.width * self.height
        depth = np.abs(signed_areas(self.uvs)).clip(max=texels).sum(dtype=float) / texels
        if depth > max(MAX_STACKED_TEXELS / texels, 2):
            raise DiraoError(
                f'"{self.triangles.parts[0].name}": its UVs are stacked {depth:.0f} deep, too many to '
                "average at this size. Leave out --uv and a new layer is made, or choose a smaller size."
            )

    def _outline_points(self, depth: Ints) -> tuple[Ints, Ints, Ints, Floats]:
        """One point of an outline for each empty texel that outlines cross: x, y, triangle and weights."""
        corners, uvs = self.charts.outline, self.uvs.reshape(-1, 2)
        start, end = uvs[corners], uvs[following(corners)]
        longest = self.width + self.height
        counts = np.ceil(length(end - start).clip(1, longest) * 1.5).astype(np.int64)
        edge, number = expand(counts)
        along = ((number + 0.5) / counts[edge]).astype(np.float32)
        x, y = (np.floor(start[:, i][edge] + (end - start)[:, i][edge] * along).astype(int) for i in (0, 1))

        inside = np.flatnonzero((x >= 0) & (x < self.width) & (y >= 0) & (y < self.height))
        empty = inside[depth[y[inside], x[inside]] == 0]
        chosen = empty[np.unique(y[empty] * self.width + x[empty], return_index=True)[1]]
        edge, along = edge[chosen], along[chosen]

        # On the edge itself, a point could lie in the plane of a wall that meets it.
        opposite = uvs[following(following(corners[edge]))]
        across = length(opposite - start[edge] - (end - start)[edge] * along[:, None])
        inset = OUTLINE_INSET_TEXELS / np.maximum(across, 3 * OUTLINE_INSET_TEXELS)
        weights = np.c_[(1 - along) * (1 - inset), along * (1 - inset), inset]
        triangles, first = np.divmod(corners[edge], 3)
        return x[chosen], y[chosen], triangles, np.take_along_axis(weights, ([1, 2] - first[:, None]) % 3, 1)


def corner_table(values: Floats) -> Floats:
    """Values at triangle corners, (triangles, 3, k), arranged for `interpolate`."""
    table = np.ascontiguousarray(values.transpose(1, 2, 0), np.float32)
    return np.stack([table[0], table[1] - table[0], table[2] - table[0]])


def interpolate(table: Floats, triangles: Ints, u: Floats, v: Floats) -> Floats:
    """(k, *triangles.shape), a `corner_table` at the places that `TexelMap.locate` gives."""
    values, first, second = table.take(triangles, axis=2)
    first *= u
    second *= v
    values += first
    values += second
    return values


def _weight_gradients(uvs: Floats) -> Floats:
    first, second = ((uvs[:, corner] - uvs[:, 0]).T.astype(np.float64) for corner in (1, 2))
    twice_area = first[0] * second[1] - first[1] * second[0]
    scale = np.divide(1, twice_area, out=np.zeros_like(twice_area), where=np.abs(twice_area) > 1e-9)
    gradients = np.array([second[1], -first[1], -second[0], first[0]]) * scale
    return np.r_[uvs[:, 0].T - 0.5, np.zeros((2, len(uvs))), gradients].astype(np.float32)


def _weights(affine: Floats, x: Floats | Ints, y: Floats | Ints) -> tuple[Floats, Floats]:
    dx, dy = x - affine[0], y - affine[1]
    return affine[2] + affine[4] * dx + affine[6] * dy, affine[3] + affine[5] * dx + affine[7] * dy
