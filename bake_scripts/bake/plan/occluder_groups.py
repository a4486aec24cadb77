"""Sorting maps into groups, by the occluders that they see."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

import bpy
import numpy as np

from ...blender.data.arrays import read_positions
from ...blender.data.scratch import Scratch
from ...blender.occluders.ground_plane import ground_plane
from ...blender.occluders.occluder import Occluder, OccluderSet
from ...blender.occluders.outlines import find_outlines, without_outlines
from ...blender.scene.object_names import detail_level
from ...blender.scene.snapshot import Snapshot
from ...blender.scene.targets import Target
from ...core.common.vectors import Floats, bounding_box
from ..settings import RunSettings
from .map_plans import MapPlan, OccluderGroup, Receiver
from .occluder_choice import seen_by
from .texture_sets import TextureSet

SPACING = 16
"""As a multiple of the largest object's diagonal. That far away, a neighbour takes under 0.1% of the sky."""

Snapshots = Mapping[bpy.types.Object, Snapshot]
Unit: TypeAlias = bpy.types.Object | None


def plan_occluder_groups(
    maps: Mapping[TextureSet, list[MapPlan]],
    snapshots: Snapshots,
    gear: Mapping[bpy.types.Object, bpy.types.Object],
    settings: RunSettings,
    scratch: Scratch,
) -> list[OccluderGroup]:
    """Objects shade each other within a unit: an object alone, a piece of `gear`, or None for the rest."""
    points = [member.target.points for each in maps for member in each.members] if settings.ground else []
    ground = [ground_plane(points, scratch)] if points else []
    alone = settings.occluders == "self"
    unit_of = {obj: obj if alone else gear.get(obj) for obj in snapshots}
    shown: dict[Unit, dict[bpy.types.Object, Snapshot]] = {}
    for obj, snapshot in snapshots.items():
        shown.setdefault(unit_of[obj], {})[obj] = snapshot
    groups: dict[object, list[TextureSet]] = {}
    for each in maps:
        objects = [member.target.obj for member in each.members]
        key = frozenset(unit_of[obj] for obj in objects), detail_level(objects[0].name)[1]
        groups.setdefault(key, []).append(each)
    occluder_groups = []
    for sets in groups.values():
        units: dict[Unit, list[Target]] = {}
        for target in dict.fromkeys(member.target for each in sets for member in each.members):
            units.setdefault(unit_of[target.obj], []).append(target)
        seen_in = [seen_by([each.obj for each in units[unit]], shown[unit], alone) for unit in units]
        plans = [plan for each in sets for plan in maps[each]]
        occluders, plans = _set_apart(units, seen_in, plans)
        outlines = find_outlines(occluders)
        seen = OccluderSet(
            without_outlines(occluders, outlines, scratch) + ground,
            settings.cutouts,
            settings.ignore_backfaces,
        )
        occluder_groups.append(
            OccluderGroup(
                seen, plans, {mesh.materials[slot] for mesh, slots in outlines.items() for slot in slots}
            )
        )
    return occluder_groups


def _set_apart(
    units: dict[Unit, list[Target]], seen_in: list[list[Occluder]], plans: list[MapPlan]
) -> tuple[list[Occluder], list[MapPlan]]:
    """Units that share a map share a Cycles scene, so they move far apart to shade only themselves."""
    if len(units) == 1:
        return seen_in[0], plans
    shifts: dict[str, Floats] = {}
    occluders, moves = [], _shifts(list(units.values()))
    if None in units:  # the rest may be a level, and gear must not land inside its walls
        rest = list(units).index(None)
        lowest = min(each.points[:, 2].min() for targets in units.values() for each in targets)
        moves -= moves[rest].copy()
        moves[np.arange(len(units)) != rest, 2] = max(map(_top, seen_in[rest]), default=lowest) - lowest
    for targets, own, shift in zip(units.values(), seen_in, moves, strict=True):
        shifts |= {target.obj.name_full: shift for target in targets}
        occluders += [replace(each, matrices=_shifted(each.matrices, shift)) for each in own]

    def moved(receiver: Receiver) -> Receiver:
        shift = shifts[receiver.part.name]
        part, *highs = (
            replace(p, matrix=_shifted(p.matrix, shift)) for p in (receiver.part, *receiver.highs)
        )
        return replace(receiver, part=part, shift=shift, highs=tuple(highs))

    return occluders, [replace(plan, receivers=[moved(each) for each in plan.receivers]) for plan in plans]


def _shifts(units: list[list[Target]]) -> Floats:
    """(units, 3) moves that spread them out, only sideways so that the ground stays as near."""
    points = (np.concatenate([target.points for target in targets]) for targets in units)
    low, high = np.array([bounding_box(each) for each in points]).swapaxes(0, 1)
    centres = (low + high)[:, :2] / 2
    cells = np.stack(np.divmod(np.arange(len(units)), np.ceil(np.sqrt(len(units)))), axis=1)
    places = centres[0] + cells * SPACING * np.linalg.norm(high - low, axis=1).max()
    return np.c_[places - centres, np.zeros(len(units))]


def _top(occluder: Occluder) -> float:
    """Of its boxes."""
    positions, heights = read_positions(occluder.mesh), occluder.matrices[:, 2]
    extremes = heights[:, :3] * positions.min(axis=0), heights[:, :3] * positions.max(axis=0)
    return float((np.maximum(*extremes).sum(axis=1) + heights[:, 3]).max())


def _shifted(matrices: Floats, shift: Floats) -> Floats:
    matrices = matrices.copy()
    matrices[..., :3, 3] += shift
    return matrices
