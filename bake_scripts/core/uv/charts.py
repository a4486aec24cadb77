"""Splitting a UV layout into charts: regions that occlusion may be interpolated across."""

from dataclasses import dataclass

import numpy as np

from ..common.vectors import Floats, Ints, dot, unit
from ..geometry.topology import components, shared_edges
from ..geometry.triangles import Triangles
from .raster import signed_areas

SOFT_EDGE_COSINE = np.cos(np.radians(20))
SMOOTH_EDGE_COSINE = np.cos(np.radians(2))
SAME_PLACE_TEXELS = 0.01


@dataclass(frozen=True, eq=False)
class Charts:
    of_triangle: Ints
    """(triangles,). A chart ends at UV seams, at hard edges and where the layout folds over."""
    outline: Ints
    """The corner that starts each edge with no neighbour in its chart."""
    seams: Ints
    """(2 sides, 2 ends, edges), the corners on edges that are smooth in space but cut in the layout."""
    piece: Ints
    """(charts,), equal for the charts of one connected piece of a mesh."""


def find_charts(triangles: Triangles, uvs: Floats) -> Charts:
    """`uvs` is (triangles, 3, 2), in texels."""
    edges = shared_edges(triangles.points)
    corner_uvs, normals = uvs.reshape(-1, 2), unit(triangles.normals.reshape(-1, 3))
    apart = np.abs(corner_uvs.take(edges[0], axis=0) - corner_uvs.take(edges[1], axis=0)) > SAME_PLACE_TEXELS
    cut = apart[0, :, 0] | apart[0, :, 1] | apart[1, :, 0] | apart[1, :, 1]
    cosine = np.minimum(*dot(normals.take(edges[0], axis=0), normals.take(edges[1], axis=0)))

    one, other = edges[:, 0] // 3
    clockwise = signed_areas(uvs) < 0
    joined = ~cut & (cosine > SOFT_EDGE_COSINE) & (clockwise[one] == clockwise[other])

    inner = np.zeros(len(corner_uvs), bool)
    low, high = np.minimum(edges[:, 0], edges[:, 1]), np.maximum(edges[:, 0], edges[:, 1])
    inner[np.where(high - low == 1, low, high)[:, joined]] = True
    chart = components(len(triangles), one[joined], other[joined])
    return Charts(
        of_triangle=chart,
        outline=np.flatnonzero(~inner),
        seams=edges[..., cut & (cosine > SMOOTH_EDGE_COSINE)],
        piece=components(chart.max(initial=-1) + 1, chart[one[~joined]], chart[other[~joined]]),
    )
