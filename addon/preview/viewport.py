"""The draw handlers, and what they keep from one frame to the next."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import bpy
import gpu
import numpy as np
from bpy.types import Context, Depsgraph, Scene, SpaceView3D

from ...bake_scripts.core.common.errors import DiraoError
from ...bake_scripts.core.images.srgb import to_linear
from ...bake_scripts.preview.drawing.camera import View
from ...bake_scripts.preview.drawing.lighting import Lighting
from ...bake_scripts.preview.drawing.lit_meshes import draw_models
from ...bake_scripts.preview.drawing.outlines import erase
from ...bake_scripts.preview.live.occlusion import Live
from ..common.registration import NEW_DATA, registration
from ..common.sidebar import redraw_sidebars, redraw_viewports
from . import lights
from .labels import draw_split_labels
from .live_view import LiveView
from .viewport_scene import ViewportModel, ViewportScene

MOST_LIVE_VIEWS = 4
DEPTH_BIAS = 1.0
SOLID_DEPTH_BIAS = 0.05
"""In pixels towards the eye. Solid shading has no depth jitter, and more would reveal hidden steep faces."""
EDIT_OPACITY = 0.6
"""Lets Edit Mode's edges and selection show through."""


@dataclass
class Kept:
    viewport_scenes: dict[Hashable, ViewportScene] = field(default_factory=dict)
    """By view layer."""
    live: dict[int, LiveView] = field(default_factory=dict)
    """By region, the last drawn last."""
    error: str = ""


kept = Kept()


def is_drawn_in(space: SpaceView3D) -> bool:
    shading = space.shading
    return shading.type == "MATERIAL" or (shading.type == "SOLID" and not shading.show_xray)


def release(*_: Any) -> None:
    """Free the GPU's memory."""
    kept.viewport_scenes.clear()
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
    gpu_scene = kept.viewport_scenes.get(_layer_key(layer.depsgraph)) or ViewportScene()
    kept.viewport_scenes[_layer_key(layer.depsgraph)] = gpu_scene
    if gpu_scene.outdated:
        gpu_scene.sync(layer.depsgraph)  # not evaluated_depsgraph_get, which may free what Blender is drawing
    visible = _visible(gpu_scene.models, context.space_data)
    sums = _refine(context, gpu_scene, visible, view, lighting).sums if settings.live else ()

    covered = [placed.covered for placed in visible if placed.covered]
    solid_view = context.space_data.shading.type == "SOLID"  # which draws cutouts as whole faces
    holed = [
        placed.model for placed in visible if placed.model.shape.holed and solid_view and not placed.editing
    ]
    if covered or holed:
        erase(covered, holed, view, _background(context))
    bias = SOLID_DEPTH_BIAS if solid_view else DEPTH_BIAS
    draw_models([placed.model for placed in visible if not placed.editing], view, lighting, sums, bias)
    if editing := [placed.model for placed in visible if placed.editing]:
        draw_models(editing, view, lighting, sums, bias, EDIT_OPACITY)


def _layer_key(depsgraph: Depsgraph) -> Hashable:
    return depsgraph.scene.session_uid, depsgraph.view_layer.name


def _visible(models: list[ViewportModel], space: SpaceView3D) -> list[ViewportModel]:
    if not (space.local_view or space.use_local_collections or not space.show_object_viewport_mesh):
        return [placed for placed in models if placed.shown]
    objects = bpy.data.objects
    return [placed for placed in models if placed.shown and objects[placed.key].visible_get(viewport=space)]


def _background(context: Context) -> tuple[float, ...]:
    shading, world = context.space_data.shading, context.scene.world
    if shading.background_type == "VIEWPORT":
        return tuple(shading.background_color)
    if shading.background_type == "WORLD" and world:
        return tuple(world.color)
    return tuple(to_linear(np.array(context.preferences.themes[0].view_3d.space.gradients.high_gradient)))


def _refine(
    context: Context,
    gpu_scene: ViewportScene,
    visible: list[ViewportModel],
    view: View,
    lighting: Lighting,
) -> Live:
    region = context.region.as_pointer()
    shown = kept.live.pop(region, None)
    if not shown or shown.live.view_size != view.size:
        shown = LiveView(view.size)
    kept.live[region] = shown
    for unused in list(kept.live)[:-MOST_LIVE_VIEWS]:
        del kept.live[unused]
    shown.update(context, gpu_scene, visible, view, lighting)
    if not shown.live.converged and not bpy.app.timers.is_registered(redraw_viewports):
        bpy.app.timers.register(redraw_viewports)  # a region ignores the request while it draws
    return shown.live


def _draw_labels() -> None:
    context = bpy.context
    chosen = context.scene.directional_ao_preview
    if chosen.enabled and chosen.occlusion == "split" and is_drawn_in(context.space_data):
        draw_split_labels(context)


def _on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode != "VIEWPORT":  # a render calls from its own thread
        return
    lights.note(depsgraph)
    if gpu_scene := kept.viewport_scenes.get(_layer_key(depsgraph)):
        gpu_scene.note(depsgraph)
    shown = [window.scene.directional_ao_preview for window in bpy.context.window_manager.windows]
    if not any(chosen.enabled for chosen in shown):
        kept.viewport_scenes.clear()
    if not any(chosen.enabled and chosen.live for chosen in shown):
        kept.live.clear()


def _switch_off() -> None:
    release()
    redraw_viewports()


register, unregister = registration(
    handlers={_on_update: ["depsgraph_update_post", "frame_change_post"], release: NEW_DATA},
    drawing={_draw: "POST_VIEW", _draw_labels: "POST_PIXEL"},
    at_end=_switch_off,
)
