"""An object cannot change its type, so a curve or a text is replaced by one that is the same otherwise."""

import bpy

from ...blender.data.custom_properties import copy_properties
from .tracks import copy_animation

_SETTINGS = (
    *(
        "parent",
        "parent_type",
        "parent_bone",
        "matrix_parent_inverse",
        "rotation_mode",
        "rotation_axis_angle",
    ),
    *("location", "rotation_euler", "rotation_quaternion", "scale"),
    *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
)


def replace_object(original: bpy.types.Object, mesh: bpy.types.Mesh | None) -> bpy.types.Object:
    """With no mesh, by an empty."""
    original = original.make_local()
    name, original.name = original.name, "~"
    obj = bpy.data.objects.new(name, mesh)
    for setting in _SETTINGS:
        setattr(obj, setting, getattr(original, setting))
    for constraint in original.constraints:
        obj.constraints.copy(constraint)
    copy_properties(original, obj)
    if original.animation_data:
        copy_animation(original, obj)
    original.user_remap(obj)
    return obj
