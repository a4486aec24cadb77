"""Carrying shape keys through the modifiers that an export applies."""

import bmesh
import bpy

from ...blender.data.arrays import read_positions, write_positions
from ...blender.data.scratch import Scratch
from ...blender.scene.snapshot import private_copy, take_snapshots
from ...blender.scene.targets import Target, has_shape_keys, make_target
from ...core.common.vectors import Floats


def with_shape_keys(target: Target) -> bpy.types.Mesh:
    """A copy of the target's mesh with its object's shape keys and their animation.

    It has none if a key changes the number of vertices, as one can that opens a mirror's seam.
    """
    obj = target.obj
    if obj.type != "MESH" or not has_shape_keys(obj):
        return target.mesh.copy()
    if all(each.type == "ARMATURE" for each in obj.modifiers if each.show_render):
        return obj.data.copy()
    shapes = _shapes(target)
    if shapes is None:
        return target.mesh.copy()
    mesh, editable = obj.data.copy(), bmesh.new()  # a copy is the only way to get the keys' animation
    editable.from_mesh(target.mesh)
    editable.to_mesh(mesh)
    editable.free()
    write_positions(mesh, shapes[0])
    blocks = mesh.shape_keys.key_blocks
    for block, shape in zip(blocks, shapes, strict=True):
        block.data.foreach_set("co", shape.ravel())
        block.relative_key, block.vertex_group = blocks[0], ""
    return mesh


def _shapes(target: Target) -> list[Floats] | None:
    """The vertices under all modifiers but the rigs, with each key in turn at 1."""
    shapes = []
    with Scratch() as scratch:
        copy = private_copy(target.obj, scratch)
        copy.show_only_shape_key = False
        keys = copy.data.shape_keys
        keys.animation_data_clear()
        for modifier in copy.modifiers:
            modifier.show_render &= modifier.type != "ARMATURE"
        for shown in keys.key_blocks:
            for block in keys.key_blocks:
                block.slider_min, block.slider_max, block.mute = 0, 1, False
                block.value = block == shown
            with Scratch() as private:
                shaped = make_target(copy, take_snapshots([copy], private)[copy], private)
                if not shaped or len(shaped.mesh.vertices) != len(target.mesh.vertices):
                    return None
                shapes.append(read_positions(shaped.mesh))
    return shapes
