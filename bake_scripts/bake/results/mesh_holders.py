"""Giving objects their baked meshes, and letting go of earlier ones."""

from collections.abc import Iterable, Sequence

import bpy

from ...blender.data.arrays import put_colors
from ...blender.data.baked_meshes import COLORS, UVS, has_faces_of, keep_mesh, kept_values
from ...blender.data.scratch import Scratch
from ...blender.data.stored_maps import PROPERTY, SOURCE, StoredMap, is_linked, map_users
from ...blender.scene.snapshot import take_snapshots
from ...blender.scene.targets import make_target
from ..plan.own_uv_layers import put_layer


def rendered_meshes(
    objects: Sequence[bpy.types.Object], scratch: Scratch
) -> dict[bpy.types.Object, bpy.types.Mesh]:
    """For each object that shows faces, a private mesh of those that a render shows."""
    snapshots = take_snapshots(objects, scratch) if objects else {}
    targets = {obj: make_target(obj, snapshots[obj], scratch) for obj in objects}
    return {obj: scratch.add(target.mesh.copy()) for obj, target in targets.items() if target}


def copy_bake(stored: StoredMap, mesh: bpy.types.Mesh) -> bool:
    """Give a mesh the layer or attribute of a map's baked mesh. False if it has other faces."""
    holder, record = stored.baked_mesh, stored.record
    if not has_faces_of(holder, mesh):
        return False
    if (uvs := kept_values(holder, UVS).get(record.uv_layer)) is not None:
        put_layer(mesh, record.uv_layer, uvs)
    if (colors := kept_values(holder, COLORS).get(record.attribute)) is not None:
        put_colors(mesh, record.attribute, colors)
    return True


def new_holder(mesh: bpy.types.Mesh, obj: bpy.types.Object) -> bpy.types.ID:
    holder = keep_mesh(mesh, obj.name)
    if is_linked(obj):  # it cannot hold a record, so nothing else would keep the holder
        holder[SOURCE], holder.use_fake_user = obj, True
    return holder


def release(holders: Iterable[bpy.types.ID], obj: bpy.types.Object) -> None:
    """End what tied earlier holders to the object. Its duplicates may still use them."""
    for holder in [each for each in holders if each.get(SOURCE) == obj]:
        holder.pop(PROPERTY, None)
        holder.use_fake_user = False
        for collection in getattr(holder, "users_collection", ()):
            collection.objects.unlink(holder)
        del holder[SOURCE]


def remove_unused(holders: Iterable[bpy.types.ID]) -> None:
    """Also those of linked objects that were deleted, which nothing else would notice."""
    abandoned = [
        each
        for each in bpy.data.texts
        if SOURCE in each and not getattr(each[SOURCE], "users_collection", ())
    ]
    for holder in {*(set(holders) - map_users().keys()), *abandoned}:
        mesh = getattr(holder, "data", None)
        bpy.data.batch_remove([holder, mesh] if mesh and mesh.users == 1 else [holder])
