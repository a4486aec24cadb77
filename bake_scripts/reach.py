"""Deciding how far occluders count."""

from collections.abc import Callable, Sequence

import numpy as np

from .maps.probes import moments
from .maps.triangles import Triangles
from .maps.vectors import Floats, transform_points
from .scene.plan import Shoot
from .settings import BakeSettings
from .tracer.skies import Reach
from .tracer.tracer import Tracer

NEXT_TO_NO_SKY = 0.05
"""The mean AO under which the targets count as a closed interior."""
DIM_AO, USABLE_AO = 0.2, 0.6
"""An interior's distance is shortened until what was under the first has the second on average."""
INDOOR_FLOOR_SHARE = 0.07
HEADROOM_METRES, HEADROOM_SHARE = 1.0, 1 / 16
"""A room is open for at least this length, and this share of the targets' size. A crevice is not."""
SURVEY_PROBES, SURVEY_RAYS, SURVEY_HALVINGS = 1024, 32, 6

TracerFor = Callable[[Shoot], Tracer]


def choose_reach(shoots: Sequence[Shoot], settings: BakeSettings, tracer_for: TracerFor) -> Reach:
    mode, value = settings.distance
    if mode == "none":
        return Reach()
    if mode == "absolute":
        return Reach(value, settings.falloff)
    if mode == "relative":
        return Reach(value / 100 * _diagonal(shoots), settings.falloff)

    survey = _Survey(shoots, tracer_for)
    unlimited = survey.trace(Reach())
    ao = unlimited[:, 3]
    if np.average(ao, weights=survey.areas) > NEXT_TO_NO_SKY and not _has_a_room(survey, unlimited, shoots):
        return Reach()
    for halvings in range(1, SURVEY_HALVINGS + 1):
        reach = Reach(float(f"{_diagonal(shoots) / 2**halvings:.2g}"), settings.falloff)
        if np.average(survey.trace(reach)[:, 3], weights=survey.areas * (ao < DIM_AO)) > USABLE_AO:
            break
    return reach


class _Survey:
    """A few probes spread over all the targets by area."""

    def __init__(self, shoots: Sequence[Shoot], tracer_for: TracerFor) -> None:
        self._tracer_for, self._shoots = tracer_for, []
        areas, count = [], max(SURVEY_PROBES // len(shoots), 32)
        for shoot in shoots:
            receivers = [receiver for plan in shoot.maps for receiver in plan.receivers]
            triangles = Triangles([part for each in receivers for part in each.highs or [each.part]])
            self._shoots.append((shoot, triangles.probes(*triangles.spread(count)), triangles.bounds))
            areas.append(triangles.areas.sum())
        self.areas = np.repeat(areas, count)
        self.normals = np.concatenate([probes.normals for _, probes, _ in self._shoots])

    def trace(self, reach: Reach) -> Floats:
        found = []
        for shoot, probes, bounds in self._shoots:
            tracer = self._tracer_for(shoot)
            tracer.aim(bounds, reach)
            found.append(tracer.trace(probes, SURVEY_RAYS))
        return np.concatenate(found)


def _has_a_room(survey: _Survey, unlimited: Floats, shoots: Sequence[Shoot]) -> bool:
    """Whether much of the floor lies under a roof, lit dimly from the side. A mean would not show it."""
    ao = unlimited[:, 3]
    x, y, z = moments(unlimited[:, :3].T, ao, survey.normals.T)
    floor = survey.areas * (survey.normals[:, 2] > 0.9)
    indoors, enough = floor * ((ao < DIM_AO) & (np.hypot(x, y) > z)), INDOOR_FLOOR_SHARE * floor.sum()
    if indoors.sum() <= enough:
        return False
    headroom = Reach(max(HEADROOM_METRES, HEADROOM_SHARE * _diagonal(shoots)))
    return bool(indoors[survey.trace(headroom)[:, 3] > USABLE_AO].sum() > enough)


def _diagonal(shoots: Sequence[Shoot]) -> float:
    receivers = [receiver for shoot in shoots for plan in shoot.maps for receiver in plan.receivers]
    points: Floats = np.concatenate(
        [transform_points(each.part.positions, each.part.matrix) - each.shift for each in receivers]
    )
    return float(np.linalg.norm(np.ptp(points, axis=0)))
