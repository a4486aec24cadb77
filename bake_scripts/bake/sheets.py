"""Sheets that are seen only from behind, such as a rug whose faces point into the floor."""

from dataclasses import replace

import numpy as np

from ..blender.occluders.occluder import OccluderSet
from ..core.common.vectors import Bools, Floats, Ints, length, unit
from ..core.geometry.topology import components
from ..core.geometry.triangles import Triangles
from ..core.sampling.occlusion import Budget
from .plan.map_plans import OccluderGroup
from .tracer.skies import RayLimit
from .tracer.tracer import Tracer

PROBES, MOST_SHEETS, RAYS = 6, 4096, 16
FLAT = 0.5
HIDDEN_AO, SEEN_AO = 0.1, 0.3
NEAR = 0.1
"""A hidden side lies against something, within this share of its width. A dark room's wall does not."""
FLOOR_COSINE = 0.3
"""A sheet that faces up is a floor, whose shade is real, however open its underside is."""


def with_sheets_turned(group: OccluderGroup, limit: RayLimit, tracer: Tracer) -> OccluderGroup:
    """Two-sided sheets whose front is hidden, and toon outlines, take what their back sees."""
    receivers = [receiver for receiver in group.receivers if not receiver.highs]
    two_sided = [each.triangles_with(lambda m: not (m and m.use_backface_culling)) for each in receivers]
    turned = [each.triangles_with(lambda material: material in group.outlines) for each in receivers]
    if any(each.any() for each in two_sided):
        triangles = Triangles([each.part for each in receivers])
        hidden = _hidden(triangles, np.concatenate(two_sided), group.occluders, limit, tracer)
        turned = [each | hidden[triangles.of_part(index)] for index, each in enumerate(turned)]
    changed = {
        receiver: replace(receiver, part=replace(receiver.part, turned=own))
        for receiver, own in zip(receivers, turned, strict=True)
        if own.any()
    }
    maps = [
        replace(plan, receivers=[changed.get(each, each) for each in plan.receivers]) for plan in group.maps
    ]
    return replace(group, maps=maps)


def _hidden(
    triangles: Triangles, two_sided: Bools, occluders: OccluderSet, limit: RayLimit, tracer: Tracer
) -> Bools:
    unique, points = np.unique(triangles.points, return_inverse=True)
    a, b, c = points.reshape(-1, 3).T
    sheet = components(len(unique), np.r_[a, a], np.r_[b, c])[a]
    areas = np.bincount(sheet, triangles.areas)
    weighted = unit(triangles.normals.sum(axis=1)) * triangles.areas[:, None]
    # The mean normal of a closed shape is zero, and that of a flat one has length 1.
    facing = np.stack([np.bincount(sheet, axis) for axis in weighted.T], axis=1) / areas.clip(1e-300)[:, None]
    is_candidate = (
        (length(facing) > FLAT) & (facing[:, 2] < FLOOR_COSINE) & (np.bincount(sheet, ~two_sided) == 0)
    )
    candidates = np.argsort(-areas * is_candidate, kind="stable")[: min(is_candidate.sum(), MOST_SHEETS)]

    def mean_ao(sheets: Ints, ray_limit: RayLimit, behind: bool = False) -> Floats:
        order = np.argsort(sheet, kind="stable")
        places = (np.cumsum(areas) - areas)[sheets, None] + areas[sheets, None] * (
            np.arange(PROBES) + 0.5
        ) / PROBES
        chosen = order[
            np.searchsorted(np.cumsum(triangles.areas[order]), places.ravel()).clip(max=len(order) - 1)
        ]
        probes = triangles.probes(chosen, np.full((len(chosen), 2), 1 / 3)).from_behind(
            np.full(len(chosen), behind)
        )
        return (
            tracer.trace(occluders, ray_limit, probes, Budget(RAYS)).sky.ao.reshape(-1, PROBES).mean(axis=1)
        )

    if len(candidates):
        candidates = candidates[mean_ao(candidates, limit) < HIDDEN_AO]
    if len(candidates):
        candidates = candidates[mean_ao(candidates, limit, behind=True) > SEEN_AO]
    scales = np.rint(np.log2(NEAR * np.sqrt(areas[candidates])) / 2)
    by_scale = {scale: candidates[scales == scale] for scale in np.unique(scales).tolist()}
    hidden = [own[mean_ao(own, RayLimit(4.0**scale)) < SEEN_AO] for scale, own in by_scale.items()]
    return np.isin(sheet, np.concatenate([candidates[:0], *hidden]))
