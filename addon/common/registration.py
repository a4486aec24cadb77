"""Switching a module's classes, settings and handlers on and off."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import bpy

Handlers = Mapping[Callable[..., None], Sequence[str]]
"""The events of `bpy.app.handlers` that each function is called for."""
NEW_DATA = ("load_post", "undo_post", "redo_post")
"""The events after which nothing that was read from Blender's data is valid."""


def registration(
    *parts: Any,
    scene: Mapping[str, type] | None = None,
    handlers: Handlers | None = None,
    drawing: Mapping[Callable[[], None], str] | None = None,
    at_end: Callable[[], None] | None = None,
) -> tuple[Callable[[], None], Callable[[], None]]:
    """A module's `register` and `unregister`. The second undoes the first, in reverse.

    `parts` are Blender classes, or modules with these two functions. `scene` has the property groups that
    each scene keeps, and `drawing` the stage of each viewport draw handler.
    """
    undo = ExitStack()

    def register() -> None:
        if at_end:
            undo.callback(at_end)
        for part in (*(scene or {}).values(), *parts):
            if isinstance(part, type):
                bpy.utils.register_class(part)
                undo.callback(bpy.utils.unregister_class, part)
            else:
                part.register()
                undo.callback(part.unregister)
        for name, group in (scene or {}).items():
            setattr(bpy.types.Scene, name, bpy.props.PointerProperty(type=group))
            undo.callback(delattr, bpy.types.Scene, name)
        for handler, events in (handlers or {}).items():
            for event in (getattr(bpy.app.handlers, name) for name in events):
                event.append(bpy.app.handlers.persistent(handler))
                undo.callback(event.remove, handler)
        for draw, stage in (drawing or {}).items():
            handle = bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage)
            undo.callback(bpy.types.SpaceView3D.draw_handler_remove, handle, "WINDOW")

    return register, undo.close
