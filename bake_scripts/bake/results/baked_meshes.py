"""The mesh that keeps a bake's UV layer or attribute where the artist's own cannot.

It is in no scene. Only the object's record refers to it, so it is duplicated, appended and deleted with that.
"""

from collections.abc import Iterable, Sequence

import bpy

from ...blender.data.arrays import put_colors, read, read_uvs
from ...blender.data.scratch import Scratch
from ...blender.data.stored_maps import PROPERTY, SOURCE, StoredMap, is_linked
from ...blender.scene.snapshot import take_snapshots
from ...blender.scene.targets import make_target
from ..plan.own_uv_layers import put_layer

SUFFIX = "_baked"


def make_meshes(objects: Sequence[bpy.types.Object], made: Scratch) -> dict[bpy.types.Object, bpy.types.Mesh]:
    """For each object that shows faces, those that a render shows."""
    if not objects:
        return {}
    with Scratch() as scratch:
        snapshots = take_snapshots(objects, scratch)
        targets = {obj: make_target(obj, snapshots[obj], scratch) for obj in objects}
        return {obj: made.add(target.mesh.copy()) for obj, target in targets.items() if target}


def copy_bake(stored: StoredMap, mesh: bpy.types.Mesh) -> None:
    """Give a mesh with the same faces the layer or attribute that a bake put on its baked mesh."""
    source, layer, attribute = stored.baked_mesh, stored.record.uv_layer, stored.record.attribute
    assert source
    if layer in source.uv_layers:
        put_layer(mesh, layer, read_uvs(source, layer))
    if attribute in source.color_attributes:
        put_colors(mesh, attribute, read(source.color_attributes[attribute].data, "color", 4))


def adopt(mesh: bpy.types.Mesh, obj: bpy.types.Object) -> None:
    if is_linked(obj):  # it cannot hold a record, so nothing else would keep the mesh
        mesh[SOURCE], mesh.use_fake_user = obj, True


def release(holders: Iterable[bpy.types.ID], obj: bpy.types.Object) -> None:
    """End what tied earlier baked meshes to the object. Its duplicates may still use them."""
    for holder in [each for each in holders if each.get(SOURCE) == obj]:
        holder.pop(PROPERTY, None)
        if isinstance(holder, bpy.types.Object):
            for collection in holder.users_collection:
                collection.objects.unlink(holder)
        else:
            del holder[SOURCE]
            holder.use_fake_user = False


def remove_unused(holders: Iterable[bpy.types.ID]) -> None:
    for holder in [each for each in holders if not each.users]:
        mesh = getattr(holder, "data", None)
        bpy.data.batch_remove([holder, mesh] if mesh and mesh.users == 1 else [holder])
