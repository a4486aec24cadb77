"""The draw handlers, and what they keep from one frame to the next."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import bpy
import gpu
import numpy as np
from bpy.types import Context, Depsgraph, Scene, SpaceView3D

from ...bake_scripts.errors import DiraoError
from ...bake_scripts.maps.srgb import to_linear
from ...bake_scripts.preview.camera import View
from ...bake_scripts.preview.lighting import Lighting
from ...bake_scripts.preview.live import Live
from ...bake_scripts.preview.meshes import draw_models
from ...bake_scripts.preview.outlines import erase
from ..notices import redraw_sidebars
from . import lights
from .labels import draw_split_labels
from .live_view import LiveView
from .stage import Actor, Stage

MOST_LIVE_VIEWS = 4
DEPTH_PULL = 1.0
SOLID_DEPTH_PULL = 0.05
"""Solid shading's depth has no jitter to outdo, and a whole pixel's pull lets hidden steep faces through."""
EDIT_OPACITY = 0.6
"""Lets Edit Mode's edges and selection show through."""


@dataclass
class Kept:
    stages: dict[Hashable, Stage] = field(default_factory=dict)
    """By view layer."""
    live: dict[int, LiveView] = field(default_factory=dict)
    """By region, the last drawn last."""
    error: str = ""


kept = Kept()
_handles: list[Any] = []


def is_drawn_in(space: SpaceView3D) -> bool:
    shading = space.shading
    return shading.type == "MATERIAL" or (shading.type == "SOLID" and not shading.show_xray)


def release() -> None:
    """Free the GPU's memory."""
    kept.stages.clear()
    kept.live.clear()
    lights.forget()


def _draw() -> None:
    context = bpy.context
    if not (context.scene.directional_ao_preview.enabled and is_drawn_in(context.space_data)):
        return
    error = ""
    try:
        draw_scene(context, current_view(context))
    except DiraoError as problem:
        error = str(problem)
    if error != kept.error:
        kept.error = error
        bpy.app.timers.register(redraw_sidebars)


def current_view(context: Context) -> View:
    region = context.region_data
    camera = region.view_matrix.inverted()
    eye = camera.col[3 if region.is_perspective else 2]
    return View(region.perspective_matrix.copy(), tuple(eye), tuple(gpu.state.viewport_get()[2:]))


def draw_scene(context: Context, view: View) -> None:
    settings, lighting = lights.scene_lighting(context.scene)
    layer = context.view_layer
    stage = kept.stages.get(_layer_key(layer.depsgraph)) or Stage()
    kept.stages[_layer_key(layer.depsgraph)] = stage
    if stage.outdated:
        stage.sync(layer.depsgraph)  # not evaluated_depsgraph_get, which may free what Blender is drawing
    actors = _visible(stage.actors, context.space_data)
    sums = _refine(context, stage, actors, view, lighting).sums if settings.live else ()

    covered = [actor.covered for actor in actors if actor.covered]
    solid_view = context.space_data.shading.type == "SOLID"  # which draws cutouts as whole faces
    holed = [actor.model for actor in actors if actor.model.shape.holed and solid_view and not actor.editing]
    if covered or holed:
        erase(covered, holed, view, _background(context))
    pull = SOLID_DEPTH_PULL if solid_view else DEPTH_PULL
    draw_models([actor.model for actor in actors if not actor.editing], view, lighting, sums, pull)
    if editing := [actor.model for actor in actors if actor.editing]:
        draw_models(editing, view, lighting, sums, pull, EDIT_OPACITY)


def _layer_key(depsgraph: Depsgraph) -> Hashable:
    return depsgraph.scene.session_uid, depsgraph.view_layer.name


def _visible(actors: list[Actor], space: SpaceView3D) -> list[Actor]:
    if not (space.local_view or space.use_local_collections or not space.show_object_viewport_mesh):
        return [actor for actor in actors if actor.shown]
    objects = bpy.data.objects
    return [actor for actor in actors if actor.shown and objects[actor.key].visible_get(viewport=space)]


def _background(context: Context) -> tuple[float, ...]:
    shading, world = context.space_data.shading, context.scene.world
    if shading.background_type == "VIEWPORT":
        return tuple(shading.background_color)
    if shading.background_type == "WORLD" and world:
        return tuple(world.color)
    return tuple(to_linear(np.array(context.preferences.themes[0].view_3d.space.gradients.high_gradient)))


def _refine(context: Context, stage: Stage, actors: list[Actor], view: View, lighting: Lighting) -> Live:
    region = context.region.as_pointer()
    shown = kept.live.pop(region, None)
    if not shown or shown.live.view_size != view.size:
        shown = LiveView(view.size)
    kept.live[region] = shown
    for unused in list(kept.live)[:-MOST_LIVE_VIEWS]:
        del kept.live[unused]
    shown.update(context, stage, actors, view, lighting)
    if not shown.live.converged and not bpy.app.timers.is_registered(lights.redraw_viewports):
        bpy.app.timers.register(lights.redraw_viewports)  # a region ignores the request while it draws
    return shown.live


def _draw_labels() -> None:
    context = bpy.context
    chosen = context.scene.directional_ao_preview
    if chosen.enabled and chosen.occlusion == "split" and is_drawn_in(context.space_data):
        draw_split_labels(context)


@bpy.app.handlers.persistent
def _on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode != "VIEWPORT":  # a render calls from its own thread
        return
    lights.note(depsgraph)
    if stage := kept.stages.get(_layer_key(depsgraph)):
        stage.note(depsgraph)
    shown = [window.scene.directional_ao_preview for window in bpy.context.window_manager.windows]
    if not any(chosen.enabled for chosen in shown):
        kept.stages.clear()
    if not any(chosen.enabled and chosen.live for chosen in shown):
        kept.live.clear()


@bpy.app.handlers.persistent
def _on_new_data(*_: Any) -> None:
    release()


def _handlers() -> list[tuple[list[Any], Any]]:
    events = bpy.app.handlers
    return [
        *((event, _on_update) for event in (events.depsgraph_update_post, events.frame_change_post)),
        *((event, _on_new_data) for event in (events.load_post, events.undo_post, events.redo_post)),
    ]


def register() -> None:
    for function, stage in ((_draw, "POST_VIEW"), (_draw_labels, "POST_PIXEL")):
        _handles.append(SpaceView3D.draw_handler_add(function, (), "WINDOW", stage))
    for event, handler in _handlers():
        event.append(handler)


def unregister() -> None:
    for event, handler in _handlers():
        event.remove(handler)
    while _handles:
        SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    release()
    lights.redraw_viewports()
