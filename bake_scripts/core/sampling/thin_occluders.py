"""Finding where something thinner than the lattice comes near the surface, since probes can miss it."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..common.vectors import Floats, Ints, dot, expand, length
from ..geometry.probes import ProbesAt
from ..geometry.topology import components, hash_rows
from ..uv.blocks import EMPTY
from ..uv.texel_map import TexelMap

MAX_POINTS = 500_000
LOWEST_TEXELS = 0.25
SHADOW_TEXELS = 1


class ThinShadows(NamedTuple):
    """Samples that have something thin above them."""

    samples: Ints = np.empty(0, np.int64)
    heights: Floats = np.empty(0)
    """In texels."""


class ThinOccluders:
    """The edges of occluders, each with the thickness of the loose part that it belongs to."""

    def __init__(self, positions: Floats, triangles: Ints) -> None:
        """`positions` is (vertices, 3) in world space."""
        _, first, welded = np.unique(
            hash_rows(positions - positions[:1]), return_index=True, return_inverse=True
        )
        self._positions, self._triangles = positions[first], welded.astype(np.int32)[triangles]
        a, b, c = self._triangles.T
        part = components(len(first), np.r_[a, a], np.r_[b, c])

        by_part = np.argsort(part, kind="stable")
        starts = np.flatnonzero(np.diff(part[by_part], prepend=-1))
        ordered = self._positions[by_part]
        spans = length(np.maximum.reduceat(ordered, starts) - np.minimum.reduceat(ordered, starts))
        corner = self._positions.take(a, axis=0)
        areas = length(np.cross(*(self._positions.take(other, axis=0) - corner for other in (b, c)))) / 2
        self._thickness = (np.bincount(part[a], areas, len(starts)) / np.pi / spans.clip(1e-30))[part[a]]

    def thin_shadows(self, texel_map: TexelMap, probes_at: ProbesAt) -> ThinShadows:
        blocks, (anchors, texel_sides) = texel_map.blocks, texel_map.anchors()
        texel = np.sqrt(length(np.cross(texel_sides[:, 0], texel_sides[:, 1])))
        spacing = float(np.quantile(texel, 0.75)) * blocks.size if len(texel) else 0
        thin = self._triangles[self._thickness < spacing]
        if blocks.size == 1 or not len(thin):
            return ThinShadows()
        probes = probes_at(anchors)
        kept = np.flatnonzero(blocks.covered(anchors))
        points = self._points_on_edges(thin, spacing / 4, probes.positions[kept])
        block, point = _near_pairs(probes.positions[kept], points, spacing)
        block = kept[block]

        offsets = points[point] - probes.positions[block]
        heights = dot(offsets, probes.face_normals[block]) / texel[block].clip(1e-30)
        above = (heights > LOWEST_TEXELS) & (heights < blocks.size / 2)
        block, offsets, heights = block[above], offsets[above], heights[above]
        u, v = texel_sides[block, 0], texel_sides[block, 1]
        normals = np.cross(u, v)
        duals = np.cross(v, normals), np.cross(normals, u)
        dx, dy = (np.rint(dot(offsets, dual) / dot(normals, normals).clip(1e-300)) for dual in duals)

        reach = blocks.size - SHADOW_TEXELS
        near = np.maximum(np.abs(dx), np.abs(dy)) <= max(reach, 0)
        origins, right, up = anchors[block[near]], dx[near].astype(int), dy[near].astype(int)
        steps = (-SHADOW_TEXELS, 0, SHADOW_TEXELS)
        samples = np.ravel([blocks.step(origins, right + x, up + y) for x, y in product(steps, steps)])
        return ThinShadows(samples[samples != EMPTY], np.tile(heights[near], 9)[samples != EMPTY])

    def _points_on_edges(self, triangles: Ints, spacing: float, texel_map: Floats) -> Floats:
        """Points along the triangles' edges near the surface's box, about one in each cube of `spacing`."""
        ends = np.stack([triangles, np.roll(triangles, 1, axis=1)]).reshape(2, -1)
        start, end = self._positions[ends[:, ends[0] < ends[1]]]
        low, high = texel_map.min(axis=0) - 4 * spacing, texel_map.max(axis=0) + 4 * spacing
        near = ((np.maximum(start, end) > low) & (np.minimum(start, end) < high)).all(axis=1)
        start, end = start[near], end[near]
        lengths = length(end - start)
        counts = np.ceil(lengths / max(spacing, float(lengths.sum()) / MAX_POINTS)).astype(np.int64)
        edge, number = expand(counts)
        points = start[edge] + (end - start)[edge] * ((number + 0.5) / counts[edge])[:, None]
        return points[np.unique(hash_rows(np.floor((points - low) / spacing)), return_index=True)[1]]


def _near_pairs(centres: Floats, points: Floats, reach: float) -> tuple[Ints, Ints]:
    """Indices of every centre and point within `reach` of each other, and of some up to 3 times as far."""
    centres, points = ((each - centres[0]) / (2 * reach) for each in (centres, points))
    keys = hash_rows(np.floor(points))
    order = np.argsort(keys)
    keys = keys[order]
    homes, home = np.unique(hash_rows(np.floor(centres - 0.5)), return_index=True, return_inverse=True)[1:]
    found = []
    for step in product((0, 1), repeat=3):
        wanted = hash_rows(np.floor(centres[homes] - 0.5) + step)
        first, last = (np.searchsorted(keys, wanted, side)[home] for side in ("left", "right"))
        centre, number = expand(last - first)
        point = order[first[centre] + number]
        close = length(points.take(point, axis=0) - centres.take(centre, axis=0)) < 0.5
        found.append([centre[close], point[close]])
    centre, point = np.concatenate(found, axis=1)
    return centre, point
