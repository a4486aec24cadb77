"""The hidden copy that takes a bake's UV layer or attribute where the artist's own mesh cannot."""

from collections.abc import Sequence

import bpy
from mathutils import Matrix

from ...blender.data.arrays import have_same_faces
from ...blender.data.scratch import Scratch
from ...blender.data.stored_maps import PROPERTY, SOURCE
from ...blender.scene.snapshot import private_copy, take_snapshots
from ...blender.scene.targets import make_target

SUFFIX = "_baked"


def make_copies(
    objects: Sequence[bpy.types.Object], made: Scratch
) -> dict[bpy.types.Object, bpy.types.Object]:
    """A copy of each object that shows faces, whose mesh has the faces that a render shows."""
    if not objects:
        return {}
    with Scratch() as scratch:
        posed = _evaluated_meshes(objects, {}, scratch)
        copies = {
            obj: _copy_as_it_is(obj, made)
            for obj in posed
            if obj.type == "MESH" and have_same_faces(obj.data, posed[obj])
        }
        skinned = {obj: private_copy(obj, scratch) for obj in posed if obj not in copies and _armatures(obj)}
        for substitute in skinned.values():
            for modifier in _armatures(substitute):
                modifier.show_render = False
        at_rest = _evaluated_meshes(list(skinned), skinned, scratch) if skinned else {}
        for obj, mesh in posed.items():
            if obj in at_rest and have_same_faces(at_rest[obj], mesh):
                copies[obj] = _copy_with_mesh(obj, at_rest[obj], made, _armatures(obj))
            elif obj not in copies:
                copies[obj] = _copy_with_mesh(obj, mesh, made, [])
    return copies


def _armatures(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    return [modifier for modifier in obj.modifiers if modifier.type == "ARMATURE" and modifier.show_render]


def _evaluated_meshes(
    objects: Sequence[bpy.types.Object],
    substitutes: dict[bpy.types.Object, bpy.types.Object],
    scratch: Scratch,
) -> dict[bpy.types.Object, bpy.types.Mesh]:
    snapshots = take_snapshots(objects, scratch, substitutes)
    return {obj: target.mesh for obj in objects if (target := make_target(obj, snapshots[obj], scratch))}


def _copy_as_it_is(obj: bpy.types.Object, made: Scratch) -> bpy.types.Object:
    """Keeps the shape keys and the modifiers, none of which changes the faces."""
    copy = private_copy(obj, made)
    for block in (copy, copy.data):
        if block.override_library:
            block.make_local(clear_liboverride=True)
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.pop(PROPERTY, None)
    copy.delta_location, copy.delta_rotation_euler, copy.delta_scale = (0, 0, 0), (0, 0, 0), (1, 1, 1)
    copy.delta_rotation_quaternion = (1, 0, 0, 0)
    for collection in copy.users_collection:  # a rigid body's copy joins the simulation
        collection.objects.unlink(copy)
    return copy


def _copy_with_mesh(
    obj: bpy.types.Object, mesh: bpy.types.Mesh, made: Scratch, armatures: list[bpy.types.Modifier]
) -> bpy.types.Object:
    copy = made.add(bpy.data.objects.new("dirao", made.add(mesh.copy())))
    for armature in armatures:
        modifier = copy.modifiers.new(armature.name, "ARMATURE")
        for setting in armature.bl_rna.properties:
            if not setting.is_readonly:
                setattr(modifier, setting.identifier, getattr(armature, setting.identifier))
    return copy


def adopt(copy: bpy.types.Object, obj: bpy.types.Object) -> None:
    """Put a copy into the scene, where it follows its object unseen."""
    copy.name = copy.data.name = obj.name + SUFFIX
    copy[SOURCE] = obj
    copy.parent, copy.parent_type = obj, "OBJECT"
    copy.matrix_parent_inverse = copy.matrix_basis = Matrix()
    copy.hide_render, copy.hide_viewport = True, False
    bpy.context.scene.collection.objects.link(copy)
    for layer in bpy.context.scene.view_layers:  # unlike hide_viewport, this keeps it for the preview
        copy.hide_set(True, view_layer=layer)


def discard(copy: bpy.types.Object) -> None:
    bpy.data.batch_remove([copy, copy.data] if copy.data.users == 1 else [copy])
