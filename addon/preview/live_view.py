"""Live occlusion in one region: when it starts again, and how much of a frame it may take."""

import time

from bpy.types import Context

from ...bake_scripts.bake.settings import BakeSettings
from ...bake_scripts.preview.drawing.camera import View
from ...bake_scripts.preview.drawing.lighting import Lighting
from ...bake_scripts.preview.live.occluder_groups import LiveGroup, group_models
from ...bake_scripts.preview.live.occlusion import Live
from ..bake.properties import bake_settings
from ..common.selection import selected_targets
from .viewport_scene import ViewportModel, ViewportScene

FRAME_SECONDS, SLOW_FRAME_SHARE, MOST_SECONDS = 0.012, 0.5, 0.2


def budget(rest_of_frame: float) -> float:
    """Seconds for a still view. Where frames are slow anyway, 12 ms of each would take minutes to settle."""
    return min(max(FRAME_SECONDS, SLOW_FRAME_SHARE * rest_of_frame), MOST_SECONDS)


class LiveView:
    _spent = 0.0
    """Seconds, by all regions together, so that none takes another's lights for a slow frame."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.live = Live(size)
        self._groups: list[LiveGroup] = []
        self._scene: object = None
        """What the groups were made from."""
        self._subject: object = None
        """What the lights are being added for."""
        self._last_frame = 0.0

    def update(
        self,
        context: Context,
        gpu_scene: ViewportScene,
        visible: list[ViewportModel],
        view: View,
        lighting: Lighting,
    ) -> None:
        began = time.perf_counter()
        baking = bake_settings(context.scene)
        if (scene := (gpu_scene, gpu_scene.version, visible, baking)) != self._scene:
            self._groups, self._scene = _groups(context, gpu_scene, visible, baking), scene
        subject = (self._groups, view, baking.cutouts, baking.ignore_backfaces)
        frame = began - LiveView._spent
        seconds = budget(frame - self._last_frame)
        if subject != self._subject:
            self.live.restart(self._groups, view, lighting, baking)
            seconds = began + FRAME_SECONDS - time.perf_counter()
        if seconds > 0:
            self.live.refine(seconds)
        self._subject, self._last_frame = subject, frame
        LiveView._spent += time.perf_counter() - began


def _groups(
    context: Context, gpu_scene: ViewportScene, visible: list[ViewportModel], baking: BakeSettings
) -> list[LiveGroup]:
    targets = selected_targets(context) if baking.ground or baking.occluders == "collection" else []
    models = [placed.model for placed in gpu_scene.models]
    return group_models([placed.model for placed in visible], models, targets, baking)
