"""Moving the probes of a low-poly mesh onto its high-poly partners."""

from collections.abc import Sequence

import numpy as np
from mathutils.bvhtree import BVHTree

from ...blender.data.scratch import Scratch
from ...core.common.errors import DiraoError
from ...core.common.vectors import Bools, Floats, Ints, length, transform_points
from ...core.geometry.probes import Probes, facing
from ...core.geometry.projection import Hits, Projection, averaged_normals
from ...core.geometry.triangles import Triangles
from ...core.uv.texel_map import TexelMap
from ..plan.map_plans import Receiver
from .raycast import Raycaster

BATCH_POINTS = 1 << 20
SURVEY_POINTS = 8000
SURVEY_SHARE = 0.999
DISTANCE_MARGIN = 1.5
"""Rays run along averaged normals, so their way is longer than the shortest."""
DEPTH_MARGIN = 2
"""Rays go on further behind the low mesh, because its corners can stick out past the measured gap."""
LEAST_DISTANCE = 1e-3
"""Added to the measured gap, as a share of the low mesh's diagonal."""


class Projector:
    """One receiver's high meshes, ready for rays. No other pair's meshes are ever among them."""

    def __init__(self, receiver: Receiver, scratch: Scratch) -> None:
        low, high = Triangles([receiver.part]), Triangles(receiver.highs)
        self.origin, self.size = low.bounds.mean(axis=0), float(length(low.bounds[1] - low.bounds[0]))
        distance = receiver.settings.projection_distance
        automatic = not distance
        distance = distance or _gap(low, high, self.origin) * DISTANCE_MARGIN + LEAST_DISTANCE * self.size
        outwards, cast_low = averaged_normals(low), None
        if receiver.cage is not None:
            cage = transform_points(receiver.cage, receiver.part.matrix)[receiver.part.vertices]
            outwards = cage - low.corners + outwards * (1e-5 * self.size)
        elif automatic:
            cast_low = Raycaster(low, self.origin, scratch).cast
        self._projection = Projection(
            (low.corners - self.origin).astype(np.float32),
            outwards.astype(np.float32),
            distance if receiver.cage is None else None,
            distance * (DEPTH_MARGIN if automatic else 1),
            Raycaster(high, self.origin, scratch).cast,
            cast_low,
        )

    def project(self, triangles: Ints, weights: Floats) -> Hits:
        return self._projection.project(triangles, weights)


class ProjectedTexels:
    """A texel map whose paired parts take their points from the high meshes."""

    def __init__(self, texel_map: TexelMap, receivers: Sequence[Receiver]) -> None:
        self._texel_map = texel_map
        self.normals = texel_map.normals()
        """(3, blocks, size * size)"""
        self.warnings: list[str] = []
        count = texel_map.blocks.patches.size
        self._places = np.zeros((2, count, 3), np.float32)
        """Position and face normal. The pages of unpaired parts are never touched, so they take no memory."""
        self._frames = np.zeros((len(receivers), 4))
        """Each part's origin and size, which keep float32 places precise; zero if it is unpaired."""
        missed = np.zeros(count, bool)
        for index, receiver in enumerate(receivers):
            if receiver.highs:
                with Scratch() as scratch:
                    self._project(index, Projector(receiver, scratch), missed)
        self.texel_map = texel_map.without(np.flatnonzero(missed))
        """Samples that missed the high-poly mesh are left out, so that padding fills them."""

    def probes(self, samples: Ints) -> Probes:
        own = self._texel_map.probes(samples)
        frames = self._frames[self._texel_map.block_parts[self._texel_map.blocks.split(samples)[0]]]
        moved = np.flatnonzero(frames[:, 3])
        positions, face_normals = self._places[:, samples[moved]]
        normals = self.normals.reshape(3, -1)[:, samples[moved]].T
        _move(own, moved, positions + frames[moved, :3], face_normals, normals, frames[moved, 3])
        return own

    def _project(self, part: int, projector: Projector, missed: Bools) -> None:
        texel_map, area = self._texel_map, self._texel_map.blocks.size**2
        self._frames[part] = *projector.origin, projector.size
        first, last = np.searchsorted(texel_map.block_parts, [part, part + 1])
        first_triangle, total = texel_map.triangles.of_part(part).start, 0
        for start in range(first, last, BATCH_POINTS // area):
            chunk = slice(start, min(start + BATCH_POINTS // area, last))
            used = np.flatnonzero(texel_map.blocks.patches[chunk] >= 0)
            triangles, u, v = (each.take(used) for each in texel_map.locate(chunk))
            hits, samples = projector.project(triangles - first_triangle, np.c_[u, v]), used + start * area
            self._places[0, samples], self._places[1, samples] = hits.positions, hits.face_normals
            self.normals.reshape(3, -1)[:, samples] = hits.normals.T
            missed[samples], total = ~hits.found, total + len(samples)
        name, misses = texel_map.triangles.parts[part].name, int(missed[first * area : last * area].sum())
        _require_hits(name, misses < total or not total)
        if misses:
            self.warnings.append(
                f'"{name}": {misses:,} of {total:,} texels found no high-poly surface, and were filled '
                "from their neighbours."
            )


def probes_on(low: Triangles, receiver: Receiver, triangles: Ints, weights: Floats) -> Probes:
    """Probes at some points of a receiver, moved onto its high meshes if it has any. Misses stay put."""
    probes = low.probes(triangles, weights)
    if not receiver.highs:
        return probes
    with Scratch() as scratch:
        projector = Projector(receiver, scratch)
        hits = projector.project(triangles, weights)
    _require_hits(receiver.part.name, bool(hits.found.any()))
    moved = np.flatnonzero(hits.found)
    positions = hits.positions[moved] + projector.origin
    _move(probes, moved, positions, hits.face_normals[moved], hits.normals[moved], projector.size)
    return probes


def _move(
    probes: Probes,
    moved: Ints,
    positions: Floats,
    face_normals: Floats,
    normals: Floats,
    size: Floats | float,
) -> None:
    probes.positions[moved], probes.face_sizes[moved] = positions, size
    probes.face_normals[moved], probes.normals[moved] = facing(face_normals.astype(float), normals)
    if probes.footprints is not None:
        probes.footprints[moved] = 0


def _require_hits(name: str, any_hit: bool) -> None:
    if not any_hit:
        raise DiraoError(
            f'"{name}": no ray from it finds the outside of its high-poly mesh. Check that the two lie in '
            "the same place with their normals outwards, or raise the projection distance."
        )


def _gap(low: Triangles, high: Triangles, origin: Floats) -> float:
    """How far the high mesh strays from the low one, but for its very farthest points."""
    positions, vertices = low.indexed()
    tree = BVHTree.FromPolygons((positions - origin).tolist(), vertices.tolist(), all_triangles=True)
    points = high.probes(*high.spread(SURVEY_POINTS)).positions - origin
    corners = high.corners.reshape(-1, 3)[:: max(3 * len(high) // SURVEY_POINTS, 1)] - origin
    gaps = [tree.find_nearest(point)[3] for point in np.r_[points, corners].tolist()]
    return float(np.quantile(gaps, SURVEY_SHARE))
