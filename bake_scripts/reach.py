"""Deciding how far occluders count."""

from collections.abc import Callable, Sequence

import numpy as np

from .maps.triangles import Triangles
from .maps.vectors import Floats, transform_points
from .scene.plan import Shoot
from .settings import BakeSettings
from .tracer.skies import Reach
from .tracer.tracer import Tracer

NEXT_TO_NO_SKY = 0.05
"""The mean AO under which the targets count as an interior."""
USABLE_AO = 0.6
"""The mean AO that an interior's distance is shortened to give."""
SURVEY_PROBES, SURVEY_RAYS, SURVEY_HALVINGS = 256, 16, 6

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
    if survey.is_brighter_than(NEXT_TO_NO_SKY, Reach()):
        return Reach()
    for halvings in range(1, SURVEY_HALVINGS + 1):
        reach = Reach(float(f"{_diagonal(shoots) / 2**halvings:.2g}"), settings.falloff)
        if survey.is_brighter_than(USABLE_AO, reach):
            break
    return reach


class _Survey:
    """A few probes spread over all the targets by area."""

    def __init__(self, shoots: Sequence[Shoot], tracer_for: TracerFor) -> None:
        self._tracer_for, self._shoots = tracer_for, []
        for shoot in shoots:
            receivers = [receiver for plan in shoot.maps for receiver in plan.receivers]
            triangles = Triangles([part for each in receivers for part in each.highs or [each.part]])
            probes = triangles.probes(*triangles.spread(SURVEY_PROBES))
            self._shoots.append((triangles.areas.sum(), shoot, probes, triangles.bounds))
        self._shoots.sort(key=lambda entry: -entry[0])

    def is_brighter_than(self, mean_ao: float, reach: Reach) -> bool:
        missing = mean_ao * sum(entry[0] for entry in self._shoots)
        for area, shoot, probes, bounds in self._shoots:
            tracer = self._tracer_for(shoot)
            tracer.aim(bounds, reach)
            missing -= area * tracer.trace(probes, SURVEY_RAYS)[:, 3].mean()
            if missing <= 0:
                return True
        return False


def _diagonal(shoots: Sequence[Shoot]) -> float:
    receivers = [receiver for shoot in shoots for plan in shoot.maps for receiver in plan.receivers]
    points: Floats = np.concatenate(
        [transform_points(each.part.positions, each.part.matrix) - each.shift for each in receivers]
    )
    return float(np.linalg.norm(np.ptp(points, axis=0)))
