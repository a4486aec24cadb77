"""Handing what an artist has set on one datablock to a stand-in."""

import bpy

from .stored_maps import PROPERTY


def copy_properties(source: bpy.types.ID, target: bpy.types.ID) -> None:
    for key, value in source.items():
        if key not in source.bl_rna.properties and not key.startswith(PROPERTY):
            target[key] = value


def resemble(obj: bpy.types.Object, original: bpy.types.Object) -> None:
    """In what Object Info and Attribute nodes can ask of an object."""
    obj.color, obj.pass_index = original.color, original.pass_index
    copy_properties(original, obj)
