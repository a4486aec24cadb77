"""The probes at the corners of a lattice's cells, and their neighbours, also across UV seams."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..common.vectors import Bools, Floats, Ints, expand
from ..uv.blocks import place_keys
from ..uv.raster import signed_areas
from ..uv.texel_map import TexelMap
from .lattice import CORNERS

STEPS = np.array([(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)])
SLOT = {(int(dx), int(dy)): slot for slot, (dx, dy) in enumerate(STEPS)}


@dataclass(frozen=True, eq=False)
class ProbeGraph:
    around: Ints
    """(8, probes), the neighbour in each of STEPS; the probe itself where there is none."""
    dx: Floats
    dy: Floats
    """(8, probes) each, the way to that neighbour, in cells."""

    @cached_property
    def present(self) -> Bools:
        return self.around != np.arange(self.around.shape[1])

    def among(self, chosen: Bools) -> "ProbeGraph":
        """With only the links between chosen probes."""
        if chosen.all():
            return self
        kept = chosen.take(self.around) & chosen
        own = np.arange(len(chosen), dtype=np.int32)
        return ProbeGraph(np.where(kept, self.around, own), self.dx * kept, self.dy * kept)

    def mean(self, values: Floats) -> Floats:
        """Over each probe's neighbourhood, for (..., probes). A missing neighbour counts as the probe."""
        return (values.take(self.around, axis=-1).sum(axis=-2) + values) / 9


def link_corners(corners: Ints, x: Ints, y: Ints, side: int) -> ProbeGraph:
    """`corners`, (cells, 4), numbers the probes, which lie at texels `x` and `y`."""
    around = np.tile(np.arange(len(x), dtype=np.int32), (len(STEPS), 1))
    columns = np.ascontiguousarray(corners.T)
    for corner, place in enumerate(CORNERS):
        for other, (dx, dy) in enumerate(CORNERS - place):
            if other != corner:
                apart = columns[corner] != columns[other]
                around[SLOT[dx, dy], columns[corner][apart]] = columns[other][apart]
    across, up = (each.astype(np.float32) / side for each in (x, y))
    return ProbeGraph(around, across.take(around) - across, up.take(around) - up)


def link_seams(
    graph: ProbeGraph, texel_map: TexelMap, cells: Ints, corners: Ints, samples: Ints
) -> ProbeGraph:
    """Give the probes beside a smooth seam the neighbours that lie beyond it. `cells` are whole blocks.

    Places are complex numbers, so that unfolding one side of a seam onto the other is one multiplication.
    """
    blocks, side = texel_map.blocks, texel_map.blocks.size
    seams = np.concatenate([texel_map.charts.seams, texel_map.charts.seams[::-1]], axis=2)
    if not seams.size:
        return graph
    ends = texel_map.uvs.reshape(-1, 2)[seams] @ np.array([1, 1j])
    charts, spans = texel_map.charts.of_triangle[seams[:, 0] // 3], ends[:, 1] - ends[:, 0]
    mirrored = np.not_equal(*(signed_areas(texel_map.uvs[each // 3]) < 0 for each in seams[:, 0]))
    places = np.array([1, 1j]) @ np.array(blocks.texels(samples)) + (0.5 + 0.5j)
    keys = blocks.keys[cells // side**2]

    def nearest_probe(chart: Ints, place: np.ndarray) -> tuple[Ints, Bools]:
        x, y = (np.floor(each).clip(0, 1 << 15).astype(np.int64) & -side for each in (place.real, place.imag))
        wanted = place_keys(chart, x, y)
        cell = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        choices = corners[cell]
        nearest = np.abs(places[choices] - place[:, None]).argmin(axis=1)
        return choices[np.arange(len(cell)), nearest], keys[cell] == wanted

    counts = np.ceil(np.abs(spans[0]).clip(max=texel_map.width + texel_map.height) * 2 / side).astype(
        np.int64
    )
    edge, number = expand(counts * (spans != 0).all(axis=0))
    points = ends[:, 0, edge] + spans[:, edge] * ((number + 0.5) / counts[edge])
    probe, found = nearest_probe(charts[0, edge], points[0])
    probe, first = np.unique(probe[found], return_index=True)
    slot, row = np.nonzero(~graph.present[:, probe])
    probe, point = probe[row], np.flatnonzero(found)[first[row]]
    edge, points = edge[point], points[:, point]

    def unfolded(place: np.ndarray, source: int) -> np.ndarray:
        along = (place - points[source]) / spans[source, edge]
        return points[1 - source] + np.where(mirrored[edge], along.conj(), along) * spans[1 - source, edge]

    step = (STEPS @ np.array([1, 1j]))[slot]
    other, found = nearest_probe(charts[1, edge], unfolded(places[probe] + step * side, 0))
    way = (unfolded(places[other], 1) - places[probe]) / side
    kept = found & (np.abs(way - step) < 1) & (other != probe)
    around, dx, dy = graph.around.copy(), graph.dx.copy(), graph.dy.copy()
    link = slot[kept], probe[kept]
    around[link], dx[link], dy[link] = other[kept], way.real[kept], way.imag[kept]
    return ProbeGraph(around, dx, dy)
