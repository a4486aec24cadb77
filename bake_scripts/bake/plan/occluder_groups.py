"""Sorting maps into groups, by the occluders that they see."""

from collections.abc import Mapping
from dataclasses import replace

import bpy
import numpy as np

from ...blender.data.scratch import Scratch
from ...blender.occluders.ground_plane import ground_plane
from ...blender.occluders.occluder import Occluder, OccluderSet
from ...blender.occluders.outlines import find_outlines, without_outlines
from ...blender.scene.object_names import detail_level
from ...blender.scene.snapshot import Snapshot
from ...blender.scene.targets import Target
from ...core.common.vectors import Floats
from ..settings import RunSettings
from .map_plans import MapPlan, OccluderGroup, Receiver
from .occluder_choice import seen_by
from .texture_sets import TextureSet

SPACING = 16
"""As a multiple of the largest object's diagonal. That far away, a neighbour takes under 0.1% of the sky."""

Snapshots = Mapping[bpy.types.Object, Snapshot]


def plan_occluder_groups(
    maps: Mapping[TextureSet, list[MapPlan]], snapshots: Snapshots, settings: RunSettings, scratch: Scratch
) -> list[OccluderGroup]:
    points = [member.target.points for each in maps for member in each.members] if settings.ground else []
    ground = [ground_plane(points, scratch)] if points else []
    groups: dict[object, list[TextureSet]] = {}
    for each in maps:
        targets = tuple(member.target for member in each.members)
        key = targets if settings.occluders == "self" else detail_level(targets[0].obj.name)[1]
        groups.setdefault(key, []).append(each)
    occluder_groups = []
    for sets in groups.values():
        baked = list(dict.fromkeys(member.target for each in sets for member in each.members))
        plans = [plan for each in sets for plan in maps[each]]
        if settings.occluders == "self":
            occluders, plans = _set_apart(baked, plans, snapshots)
        else:
            occluders = seen_by([target.obj for target in baked], snapshots)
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
    targets: list[Target], plans: list[MapPlan], snapshots: Snapshots
) -> tuple[list[Occluder], list[MapPlan]]:
    """Objects that share a map share a Cycles scene, so they move far apart to shade only themselves."""
    occluders, shifts = [], {}
    for target, shift in zip(targets, _shifts(targets), strict=True):
        shifts[target.obj.name_full] = shift
        own = seen_by([target.obj], {target.obj: snapshots[target.obj]}, alone=True)
        occluders += [replace(each, matrices=_shifted(each.matrices, shift)) for each in own]

    def moved(receiver: Receiver) -> Receiver:
        shift = shifts[receiver.part.name]
        part, *highs = (
            replace(p, matrix=_shifted(p.matrix, shift)) for p in (receiver.part, *receiver.highs)
        )
        return replace(receiver, part=part, shift=shift, highs=tuple(highs))

    return occluders, [replace(plan, receivers=[moved(each) for each in plan.receivers]) for plan in plans]


def _shifts(targets: list[Target]) -> Floats:
    """(targets, 3) moves that spread the targets out, only sideways so that the ground stays as near."""
    low, high = np.array([(t.points.min(axis=0), t.points.max(axis=0)) for t in targets]).swapaxes(0, 1)
    centres = (low + high)[:, :2] / 2
    cells = np.stack(np.divmod(np.arange(len(targets)), np.ceil(np.sqrt(len(targets)))), axis=1)
    places = centres[0] + cells * SPACING * np.linalg.norm(high - low, axis=1).max()
    return np.c_[places - centres, np.zeros(len(targets))]


def _shifted(matrices: Floats, shift: Floats) -> Floats:
    matrices = matrices.copy()
    matrices[..., :3, 3] += shift
    return matrices
