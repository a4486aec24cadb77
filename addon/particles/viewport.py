"""Shaded particles as lit spheres, while the preview is on."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Context, Depsgraph, Object, Scene, SpaceView3D

from ...bake_scripts.errors import DiraoError
from ...bake_scripts.particles.blender.results import has_shaded_instances, results_data
from ...bake_scripts.particles.blender.spheres import Spheres
from ...bake_scripts.preview.camera import View
from ..preview.lights import scene_lighting
from ..preview.viewport import current_view, is_drawn_in

_spheres: dict[int, Spheres | None] = {}
"""By the object's session_uid; None for an object with no shaded particles."""
_handles: list[Any] = []


def draw_particles(context: Context, view: View) -> None:
    for obj in context.visible_objects:
        if obj.session_uid not in _spheres:
            _spheres[obj.session_uid] = _upload(obj)
        spheres = _spheres[obj.session_uid]
        if spheres and obj.mode == "OBJECT" and obj.display_type in ("SOLID", "TEXTURED"):
            spheres.draw(obj.matrix_world, view, scene_lighting(context.scene)[1])


def _upload(obj: Object) -> Spheres | None:
    data = results_data(obj) if obj.mode == "OBJECT" else None
    if not data or not len(data.attributes["position"].data):
        return None
    return Spheres(data, has_shaded_instances(obj))


def _draw() -> None:
    context = bpy.context
    if not context.scene.directional_ao_preview.enabled:
        release()
    elif is_drawn_in(context.space_data):
        with suppress(DiraoError):  # the preview's panel says what is wrong with the lighting
            draw_particles(context, current_view(context))


@bpy.app.handlers.persistent
def release(*_: Any) -> None:
    """Free the GPU's memory."""
    _spheres.clear()


@bpy.app.handlers.persistent
def _on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if _spheres and depsgraph.mode == "VIEWPORT":
        for update in depsgraph.updates:
            if update.is_updated_geometry:
                _spheres.pop(update.id.original.session_uid, None)


def _handlers() -> list[tuple[list[Any], Any]]:
    events = bpy.app.handlers
    renewals = (events.load_post, events.undo_post, events.redo_post)
    return [(events.depsgraph_update_post, _on_update), *((event, release) for event in renewals)]


def register() -> None:
    _handles.append(SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))
    for event, handler in _handlers():
        event.append(handler)


def unregister() -> None:
    for event, handler in _handlers():
        event.remove(handler)
    SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    release()
