"""The scene's preview settings as lighting on the GPU, rebuilt only when something has changed."""

import bpy
import numpy as np
from bpy.types import Depsgraph, Scene

from ...bake_scripts.core.common.errors import DiraoError
from ...bake_scripts.preview.drawing.lighting import Lighting
from ...bake_scripts.preview.drawing.sky import read_sky, uses_world
from ...bake_scripts.preview.settings import PreviewSettings
from ..common.sidebar import redraw_viewports
from .properties import preview_settings

WORLD_DELAY = 0.2
"""Seconds without a change to the world before it is read again."""

_worlds: dict[int, np.ndarray] = {}
_changed_worlds: set[int] = set()
_lit: dict[int, tuple[PreviewSettings, Lighting] | str] = {}


def scene_lighting(scene: Scene) -> tuple[PreviewSettings, Lighting]:
    """For use while drawing. Raises DiraoError for a file or a lamp that is wrong."""
    if scene.session_uid not in _lit:
        _lit[scene.session_uid] = _light(scene)
    if isinstance(lit := _lit[scene.session_uid], str):
        raise DiraoError(lit)
    return lit


def _light(scene: Scene) -> tuple[PreviewSettings, Lighting] | str:
    """An error is kept too, or a damaged file would be read again for every frame."""
    try:
        settings = preview_settings(scene)
        sky = _world_sky(scene) if uses_world(settings) and scene.world else read_sky(settings, None)
        return settings, Lighting(settings, sky)
    except DiraoError as error:
        return str(error)


def note(depsgraph: Depsgraph) -> None:
    _lit.clear()
    for update in depsgraph.updates:
        if isinstance(update.id, bpy.types.World):
            _changed_worlds.add(update.id.original.session_uid)


def forget() -> None:
    _lit.clear()
    _changed_worlds.update(_worlds)
    _stop_timer()


def _world_sky(scene: Scene) -> np.ndarray:
    """The last reading, while a new one waits for Blender to stop drawing."""
    uid = scene.world.session_uid
    if uid in _changed_worlds or uid not in _worlds:
        _stop_timer()
        bpy.app.timers.register(_read_worlds, first_interval=WORLD_DELAY if uid in _worlds else 0)
    return _worlds.get(uid, np.zeros((9, 3)))


def _read_worlds() -> float | None:
    if bpy.app.is_job_running("RENDER") or bpy.app.is_job_running("OBJECT_BAKE"):
        return 1.0
    for window in bpy.context.window_manager.windows:
        if world := window.scene.world:
            _worlds[world.session_uid] = read_sky(PreviewSettings(sky="world"), world)
            window.view_layer.update()  # reading it counts as a change, which must not start another reading
            _changed_worlds.discard(world.session_uid)
    _lit.clear()
    redraw_viewports()
    return None


def _stop_timer() -> None:
    if bpy.app.timers.is_registered(_read_worlds):
        bpy.app.timers.unregister(_read_worlds)
