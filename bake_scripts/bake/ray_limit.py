"""Deciding how far occluders count."""

from collections.abc import Mapping, Sequence

import bpy
import numpy as np

from ..blender.materials.opacity_and_normals import may_be_cut_out
from ..blender.occluders.occluder import OccluderSet
from ..core.common.vectors import Bools, Floats, length, transform_points, unit
from ..core.geometry.probes import Probes
from ..core.geometry.triangles import Triangles
from ..core.sampling.occlusion import Budget
from .plan.map_plans import OccluderGroup
from .settings import RunSettings
from .tracer.skies import RayLimit
from .tracer.tracer import Tracer

NEXT_TO_NO_SKY = 0.05
"""The mean AO under which the targets count as a closed interior."""
NO_SKY = 0.01
DIM_AO, USABLE_AO = 0.2, 0.6
"""Indoors, rays are shortened until points darker than DIM_AO average USABLE_AO, so they show detail."""
USABLE_FLOOR_AO = 0.75
"""More, since a room's floor is more open than its furniture."""
FLOOR_COSINE = 0.8
HEADROOM_METERS, HEADROOM_SHARE = 1.0, 1 / 40
"""A dark floor is a room with this much free space, or this share of the height, and twice the width."""
FARTHEST_ROOMS = 32
"""In headrooms. No room needs a longer distance, however large its level is."""
SURVEY_PROBES, SURVEY_RAYS, SURVEY_HALVINGS = 1024, 32, 6
FLOOR_PROBES, MOST_FLOOR_PROBES = 8, 1 << 16
"""On the floor of the smallest room, and in all."""


def choose_ray_limit(groups: Sequence[OccluderGroup], settings: RunSettings, tracer: Tracer) -> RayLimit:
    mode, value = settings.distance
    if mode == "none":
        return RayLimit()
    if mode == "absolute":
        return RayLimit(value, settings.falloff)
    if mode == "relative":
        return RayLimit(value / 100 * float(length(_extent(groups))), settings.falloff)

    extent = _extent(groups)
    meter = 1 / bpy.context.scene.unit_settings.scale_length
    headroom, reach = max(HEADROOM_METERS * meter, HEADROOM_SHARE * extent[2]), float(length(extent))
    surfaces = {group.occluders: _surface(group) for group in groups}
    dim, usable = _closed_interior(surfaces, tracer), USABLE_AO
    if not dim and (dim := _room_floors(surfaces, [*map(_solid, groups)], headroom, tracer)):
        reach, usable = min(reach, FARTHEST_ROOMS * headroom), USABLE_FLOOR_AO
    for halvings in range(1, SURVEY_HALVINGS + 1) if dim else ():
        ray_limit = RayLimit(float(f"{reach / 2**halvings:.2g}"), settings.falloff)
        if dim.trace(ray_limit)[0].mean() > usable or halvings == SURVEY_HALVINGS:
            return ray_limit
    return RayLimit()


class _Survey:
    """Probes spread evenly over some of the targets' surface, by the occluders that they see."""

    def __init__(self, probes: Mapping[OccluderSet, Probes], tracer: Tracer) -> None:
        self._probes, self._tracer = (
            {seen: each for seen, each in probes.items() if len(each.positions)},
            tracer,
        )

    def __len__(self) -> int:
        return sum(len(each.positions) for each in self._probes.values())

    def trace(self, ray_limit: RayLimit) -> tuple[Floats, Bools]:
        """Each probe's AO, and whether it sees mostly the backs of faces."""
        trace, budget = self._tracer.trace, Budget(SURVEY_RAYS)
        skies = [trace(seen, ray_limit, each, budget).sky for seen, each in self._probes.items()]
        return np.concatenate([sky.ao for sky in skies]), np.concatenate([sky.behind_faces for sky in skies])

    def only(self, chosen: Bools) -> "_Survey":
        masks = np.split(chosen, np.cumsum([len(each.positions) for each in self._probes.values()]))
        pairs = zip(self._probes.items(), masks, strict=False)
        return _Survey({seen: each[np.flatnonzero(mask)] for (seen, each), mask in pairs}, self._tracer)


def _spread(
    surfaces: Mapping[OccluderSet, Triangles], areas: Sequence[Floats], count: int, tracer: Tracer
) -> _Survey:
    """By `areas`, which has an array for each surface."""
    total = sum(each.sum() for each in areas)
    probes = {
        seen: surface.probes(*surface.spread(round(count * own.sum() / total), own))
        for (seen, surface), own in zip(surfaces.items(), areas, strict=True)
    }
    return _Survey(probes, tracer)


def _closed_interior(surfaces: Mapping[OccluderSet, Triangles], tracer: Tracer) -> _Survey:
    """The dim probes, if there is next to no sky anywhere. That holds at any scale."""
    count = max(SURVEY_PROBES, len(surfaces))
    survey = _spread(surfaces, [each.areas for each in surfaces.values()], count, tracer)
    ao = survey.trace(RayLimit())[0]
    return survey.only((ao < DIM_AO) & (ao.mean() <= NEXT_TO_NO_SKY))


def _room_floors(
    surfaces: Mapping[OccluderSet, Triangles], solid: Sequence[Bools], headroom: float, tracer: Tracer
) -> _Survey:
    """The probes on dim floors where a player could stand, if they make up a room."""
    floors = [
        each.areas * own * (unit(each.normals.sum(axis=1))[:, 2] > FLOOR_COSINE)
        for each, own in zip(surfaces.values(), solid, strict=True)
    ]
    rooms = sum(each.sum() for each in floors) / (2 * headroom) ** 2
    if rooms < 1:
        return _Survey({}, tracer)
    count = int(np.clip(rooms * FLOOR_PROBES, SURVEY_PROBES, MOST_FLOOR_PROBES))
    survey = _spread(surfaces, floors, count, tracer)
    ao, behind_faces = survey.trace(RayLimit())
    # The ground inside a solid block is dark too, but nobody sees it.
    dim = survey.only((ao < DIM_AO) & ~(behind_faces & (ao < NO_SKY)))
    if len(dim) >= count / rooms:
        dim = dim.only(dim.trace(RayLimit(headroom))[0] > USABLE_AO)
    return dim if len(dim) >= count / rooms else _Survey({}, tracer)


def _surface(group: OccluderGroup) -> Triangles:
    return Triangles([part for each in group.receivers for part in each.highs or [each.part]])


def _solid(group: OccluderGroup) -> Bools:
    """The triangles of its surface that are no cutouts. Nobody stands on the leaves inside a tree."""
    flags: list[Bools] = []
    for receiver in group.receivers:
        flags += [np.ones(len(each.corners), bool) for each in receiver.highs] or [
            ~receiver.triangles_with(may_be_cut_out)
        ]
    return np.concatenate(flags)


def _extent(groups: Sequence[OccluderGroup]) -> Floats:
    """(3,), the sides of the targets' box."""
    receivers = [receiver for group in groups for receiver in group.receivers]
    points: Floats = np.concatenate(
        [transform_points(each.part.positions, each.part.matrix) - each.shift for each in receivers]
    )
    return np.ptp(points, axis=0)
