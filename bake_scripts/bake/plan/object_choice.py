"""Which objects a command works on."""

from collections.abc import Sequence

import bpy

from ...blender.scene.snapshot import may_have_faces, rendered_objects
from ...core.common.errors import DiraoError
from ...core.common.options import suggestion
from .object_names import stand_ins


def choose_objects(names: Sequence[str] = ()) -> list[bpy.types.Object]:
    """The named objects of the scene. With no names: what a render shows, less colliders and cages."""
    known = bpy.context.scene.objects
    for name in names:
        if name not in known:
            raise DiraoError(f'There is no object "{name}".{suggestion(name, known.keys())}')
    if names:
        return [known[name] for name in dict.fromkeys(names)]
    skipped = stand_ins(known.keys())
    objects = [obj for obj in rendered_objects() if may_have_faces(obj) and obj.name not in skipped]
    if not objects:
        raise DiraoError("There is no mesh to bake: a render of the scene would show none.")
    return objects
