"""Which objects a command works on."""

from collections.abc import Sequence

import bpy

from ...blender.data.stored_maps import SOURCE
from ...blender.scene.object_names import stand_ins
from ...blender.scene.snapshot import may_have_faces, rendered_objects
from ...core.common.errors import DiraoError
from ...core.common.options import suggestion


def cutters() -> set[bpy.types.Object]:
    """The operands of Boolean modifiers that the artist does not look at. A render may still show them."""
    operands: set[bpy.types.Object] = set()
    for obj in bpy.context.scene.objects:
        for each in obj.modifiers:
            if each.type == "BOOLEAN":
                in_collection = each.collection.all_objects if each.collection else ()
                operands.update([each.object] if each.operand_type == "OBJECT" else in_collection)
    return {
        obj for obj in operands if obj and (obj.display_type in ("WIRE", "BOUNDS") or not obj.visible_get())
    }


def choose_objects(names: Sequence[str] = ()) -> list[bpy.types.Object]:
    """The named objects of the scene. With no names: what a render shows, less colliders, cages, cutters."""
    known = bpy.context.scene.objects
    for name in names:
        if name not in known:
            raise DiraoError(f'There is no object "{name}".{suggestion(name, known.keys())}')
    if names:
        return [known[name] for name in dict.fromkeys(names)]
    skipped = stand_ins(known.keys()) | {obj.name for obj in cutters()}
    objects = [
        obj
        for obj in rendered_objects()
        if may_have_faces(obj) and obj.name not in skipped and SOURCE not in obj
    ]
    if not objects:
        raise DiraoError("There is no mesh to bake: a render of the scene would show none.")
    return objects
