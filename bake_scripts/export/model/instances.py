"""The instances on a mesh, such as the grass on a lawn, as objects of their own. They have no map."""

import bpy
import numpy as np

from ...blender.scene.object_names import non_occluders
from ...blender.scene.snapshot import Snapshot
from ...blender.scene.targets import Target
from ...core.common.wording import quoted
from .exported_model import ExportedObject

MOST_INSTANCES = 5000
"""On one object. Beyond this, engines want their own foliage tools, and exporters take minutes."""


def realize_instances(item: ExportedObject, snapshot: Snapshot, warnings: list[str]) -> list[ExportedObject]:
    unseen = non_occluders({each.name for each in snapshot.shown}, level=0)
    instanced = [each for each in snapshot.shown if each.instanced and each.name not in unseen]
    if all(each.instanced for each in snapshot.shown):  # instances alone were baked as one mesh
        inner = getattr(item.obj.instance_collection, "all_objects", ())
        if lost := unseen | {
            obj.name for obj in inner if obj.animation_data or obj.type in ("EMPTY", "ARMATURE")
        }:
            warnings.append(
                f'"{item.name}" leaves as one mesh, without the pivots, clips or colliders of '
                f"{quoted(sorted(lost))}. Make its instances real to keep them."
            )
        return []
    if (count := sum(len(each.matrices) for each in instanced)) > MOST_INSTANCES:
        warnings.append(
            f'"{item.name}": its {count:,} instances were left out; the limit is {MOST_INSTANCES:,}.'
        )
        return []
    items = []
    for shown in instanced:
        for number, matrix in enumerate(shown.matrices):
            obj = bpy.data.objects.new(f"{shown.name}_{number}", shown.mesh)
            obj.parent, obj.matrix_basis = item.obj, (np.linalg.pinv(snapshot.matrix) @ matrix).T.tolist()
            target = Target(obj, shown.mesh, matrix, shown.mesh)
            items.append(ExportedObject(obj.name, obj, [], target, target))
    return items
