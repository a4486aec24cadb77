"""Deciding how far occluders count."""

from collections.abc import Sequence

import numpy as np

from ..core.common.vectors import Floats, transform_points
from ..core.geometry.triangles import Triangles
from ..core.sampling.occlusion import Budget, moments
from .plan.map_plans import OccluderGroup
from .settings import RunSettings
from .tracer.skies import RayLimit
from .tracer.tracer import Tracer

NEXT_TO_NO_SKY = 0.05
"""The mean AO under which the targets count as a closed interior."""
DIM_AO, USABLE_AO = 0.2, 0.6
"""Indoors, rays are shortened until points darker than DIM_AO average USABLE_AO, so they show detail."""
INDOOR_FLOOR_SHARE = 0.07
HEADROOM_METRES, HEADROOM_SHARE = 1.0, 1 / 16
"""A dark spot needs this much free space to count as a room, so that crevices do not."""
SURVEY_PROBES, SURVEY_RAYS, SURVEY_HALVINGS = 1024, 32, 6


def choose_ray_limit(groups: Sequence[OccluderGroup], settings: RunSettings, tracer: Tracer) -> RayLimit:
    mode, value = settings.distance
    if mode == "none":
        return RayLimit()
    if mode == "absolute":
        return RayLimit(value, settings.falloff)
    if mode == "relative":
        return RayLimit(value / 100 * _diagonal(groups), settings.falloff)

    survey = _Survey(groups, tracer)
    unlimited = survey.trace(RayLimit())
    ao = unlimited[:, 3]
    if np.average(ao, weights=survey.areas) > NEXT_TO_NO_SKY and not _has_a_room(survey, unlimited, groups):
        return RayLimit()
    for halvings in range(1, SURVEY_HALVINGS + 1):
        ray_limit = RayLimit(float(f"{_diagonal(groups) / 2**halvings:.2g}"), settings.falloff)
        if np.average(survey.trace(ray_limit)[:, 3], weights=survey.areas * (ao < DIM_AO)) > USABLE_AO:
            break
    return ray_limit


class _Survey:
    """A few probes spread over all the targets by area."""

    def __init__(self, groups: Sequence[OccluderGroup], tracer: Tracer) -> None:
        self._tracer, self._probes = tracer, {}
        areas, count = [], max(SURVEY_PROBES // len(groups), 32)
        for group in groups:
            receivers = [receiver for plan in group.maps for receiver in plan.receivers]
            triangles = Triangles([part for each in receivers for part in each.highs or [each.part]])
            self._probes[group.occluders] = triangles.probes(*triangles.spread(count))
            areas.append(triangles.areas.sum())
        self.areas = np.repeat(areas, count)
        self.normals = np.concatenate([probes.normals for probes in self._probes.values()])

    def trace(self, ray_limit: RayLimit) -> Floats:
        """(probes, 4): the residual and then A."""
        trace, budget = self._tracer.trace, Budget(SURVEY_RAYS)
        skies = (trace(seen, ray_limit, each, budget).sky for seen, each in self._probes.items())
        return np.concatenate([np.c_[sky.residuals.T, sky.ao] for sky in skies])


def _has_a_room(survey: _Survey, unlimited: Floats, groups: Sequence[OccluderGroup]) -> bool:
    """Whether much of the floor lies under a roof, lit dimly from the side. A mean would not show it."""
    ao = unlimited[:, 3]
    x, y, z = moments(unlimited[:, :3].T, ao, survey.normals.T)
    floor = survey.areas * (survey.normals[:, 2] > 0.9)
    indoors, enough = floor * ((ao < DIM_AO) & (np.hypot(x, y) > z)), INDOOR_FLOOR_SHARE * floor.sum()
    if indoors.sum() <= enough:
        return False
    headroom = RayLimit(max(HEADROOM_METRES, HEADROOM_SHARE * _diagonal(groups)))
    return bool(indoors[survey.trace(headroom)[:, 3] > USABLE_AO].sum() > enough)


def _diagonal(groups: Sequence[OccluderGroup]) -> float:
    receivers = [receiver for group in groups for plan in group.maps for receiver in plan.receivers]
    points: Floats = np.concatenate(
        [transform_points(each.part.positions, each.part.matrix) - each.shift for each in receivers]
    )
    return float(np.linalg.norm(np.ptp(points, axis=0)))
