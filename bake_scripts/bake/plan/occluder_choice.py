"""Which objects block the sky."""

from collections.abc import Mapping, Sequence

import bpy
import numpy as np

from ...blender.data.stored_maps import SOURCE
from ...blender.occluders import hair_and_points
from ...blender.occluders.occluder import Occluder
from ...blender.scene.object_names import detail_level, non_occluders
from ...blender.scene.snapshot import Shown, Snapshot, may_have_faces, rendered_objects
from ...core.common.errors import DiraoError
from ...core.common.options import suggestion
from ..settings import BakeSettings
from .object_choice import cutters


def candidates(targets: Sequence[bpy.types.Object], settings: BakeSettings) -> list[bpy.types.Object]:
    """The targets, then the objects that the settings let occlude, whatever their names."""
    others = []
    if settings.occluders == "all":
        backdrop = bpy.context.scene.background_set
        others = rendered_objects() + (rendered_objects(backdrop.view_layers[0]) if backdrop else [])
    elif settings.occluders == "collection":
        others = [obj for obj in _collection(settings.collection).all_objects if not obj.hide_render]
    objects = dict.fromkeys(
        [*targets, *(obj for obj in others if may_have_faces(obj) or obj.type in hair_and_points.TYPES)]
    )
    # A hidden copy from 1.0 that the artist has enabled for render would lie in its own object.
    unseen = ({obj for obj in objects if SOURCE in obj} | cutters()) - set(targets)
    return [obj for obj in objects if obj not in unseen]


def _collection(name: str) -> bpy.types.Collection:
    if not name:
        raise DiraoError(
            "The occluders are set to a collection, but none is chosen. Name one with --collection."
        )
    if name not in bpy.data.collections:
        raise DiraoError(f'There is no collection "{name}".{suggestion(name, bpy.data.collections.keys())}')
    return bpy.data.collections[name]


def casts_shadow(*objects: bpy.types.Object) -> bool:
    """Of an object, and of one that it instances."""
    return all(obj.visible_shadow for obj in objects)


def ignored_names(snapshots: Mapping[bpy.types.Object, Snapshot], level: int) -> set[str]:
    """The objects and instances that do not occlude a target of some LOD level."""
    names = {
        name
        for obj, snapshot in snapshots.items()
        for shown in snapshot.occluding
        for name in (obj.name, shown.name)
    }
    return non_occluders(names, level)


def seen_by(
    targets: Sequence[bpy.types.Object], snapshots: Mapping[bpy.types.Object, Snapshot], alone: bool = False
) -> list[Occluder]:
    """The occluders of some targets of one LOD level: one for each mesh, however many objects show it.

    An object that is baked `alone` shades itself even if it casts no shadow.
    """
    ignored = ignored_names(snapshots, detail_level(targets[0].name)[1]) - {obj.name for obj in targets}
    by_mesh: dict[bpy.types.Mesh, list[Shown]] = {}
    for obj, snapshot in snapshots.items():
        for shown in snapshot.occluding:
            if ignored.isdisjoint((obj.name, shown.name)) and (alone or casts_shadow(obj, shown.source)):
                by_mesh.setdefault(shown.mesh, []).append(shown)
    return [
        Occluder(
            users[0].name,
            mesh,
            np.concatenate([user.matrices for user in users]),
            [user.source for user in users for _ in user.matrices],
        )
        for mesh, users in by_mesh.items()
    ]
