"""Whether an object has changed since its bake. Finding out is too slow for every redraw."""

from typing import Any

import bpy

from ...bake_scripts.bake.results.storing import is_stale
from ..common.registration import NEW_DATA, registration

_known: dict[int, bool] = {}


def has_changed(obj: bpy.types.Object) -> bool:
    if obj.mode != "OBJECT":  # every stroke would read the mesh again
        return _known.get(obj.session_uid, False)
    if obj.session_uid not in _known:
        _known[obj.session_uid] = is_stale(obj)
    return _known[obj.session_uid]


def _forget_edited(scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    for update in graph.updates if _known else ():
        if update.is_updated_geometry:
            _known.pop(update.id.original.session_uid, None)


def _forget(*_: Any) -> None:
    _known.clear()


register, unregister = registration(
    handlers={_forget_edited: ["depsgraph_update_post"], _forget: NEW_DATA}, at_end=_forget
)
