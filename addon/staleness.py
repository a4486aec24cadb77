"""Whether an object has changed since its bake. Finding out is too slow for every redraw."""

from typing import Any

import bpy

from ..bake_scripts.scene.results import is_stale

_known: dict[int, bool] = {}


def has_changed(obj: bpy.types.Object) -> bool:
    if obj.mode != "OBJECT":  # every stroke would read the mesh again
        return _known.get(obj.session_uid, False)
    if obj.session_uid not in _known:
        _known[obj.session_uid] = is_stale(obj)
    return _known[obj.session_uid]


@bpy.app.handlers.persistent
def _forget_edited(scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    for update in graph.updates if _known else ():
        if update.is_updated_geometry:
            _known.pop(update.id.original.session_uid, None)


@bpy.app.handlers.persistent
def _forget(*_: Any) -> None:
    _known.clear()


HANDLERS = (
    (bpy.app.handlers.depsgraph_update_post, _forget_edited),
    (bpy.app.handlers.load_post, _forget),
    (bpy.app.handlers.undo_post, _forget),
    (bpy.app.handlers.redo_post, _forget),
)


def register() -> None:
    for handlers, handler in HANDLERS:
        handlers.append(handler)


def unregister() -> None:
    for handlers, handler in HANDLERS:
        handlers.remove(handler)
    _forget()
