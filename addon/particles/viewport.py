"""Shaded particles as lit spheres, while the preview is on."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Context, Depsgraph, Object, Scene

from ...bake_scripts.core.common.errors import DiraoError
from ...bake_scripts.particles.blender.results import has_shaded_instances, results_data
from ...bake_scripts.particles.blender.spheres import Spheres
from ...bake_scripts.preview.drawing.camera import View
from ..common.registration import NEW_DATA, registration
from ..preview.lights import scene_lighting
from ..preview.viewport import current_view, is_drawn_in

_spheres: dict[int, Spheres | None] = {}
"""By the object's session_uid; None for an object with no shaded particles."""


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


def release(*_: Any) -> None:
    """Free the GPU's memory."""
    _spheres.clear()


def _on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if _spheres and depsgraph.mode == "VIEWPORT":
        for update in depsgraph.updates:
            if update.is_updated_geometry:
                _spheres.pop(update.id.original.session_uid, None)


register, unregister = registration(
    handlers={_on_update: ["depsgraph_update_post"], release: NEW_DATA},
    drawing={_draw: "POST_VIEW"},
    at_end=release,
)
