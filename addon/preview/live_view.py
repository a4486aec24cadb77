"""Live occlusion in one region: when it starts again, and how much of a frame it may take."""

import time

from bpy.types import Context

from ...bake_scripts.preview.camera import View
from ...bake_scripts.preview.groups import Group, group_models
from ...bake_scripts.preview.lighting import Lighting
from ...bake_scripts.preview.live import Live
from ...bake_scripts.settings import BakeSettings
from ..scene_settings import bake_settings
from ..selection import selected_targets
from .stage import Actor, Stage

FRAME_SECONDS, SLOW_FRAME_SHARE, MOST_SECONDS = 0.012, 0.5, 0.2


def budget(rest_of_frame: float) -> float:
    """Seconds for a still view. Where frames are slow anyway, 12 ms of each would take minutes to settle."""
    return min(max(FRAME_SECONDS, SLOW_FRAME_SHARE * rest_of_frame), MOST_SECONDS)


class LiveView:
    _spent = 0.0
    """Seconds, by all regions together, so that none takes another's lights for a slow frame."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.live = Live(size)
        self._groups: list[Group] = []
        self._scene: object = None
        """What the groups were made from."""
        self._subject: object = None
        """What the lights are being added for."""
        self._last_frame = 0.0

    def update(
        self, context: Context, stage: Stage, actors: list[Actor], view: View, lighting: Lighting
    ) -> None:
        began = time.perf_counter()
        baking = bake_settings(context.scene)
        if (scene := (stage, stage.version, actors, baking)) != self._scene:
            self._groups, self._scene = _groups(context, stage, actors, baking), scene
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


def _groups(context: Context, stage: Stage, actors: list[Actor], baking: BakeSettings) -> list[Group]:
    targets = selected_targets(context) if baking.ground or baking.occluders == "collection" else []
    models = [actor.model for actor in stage.actors]
    return group_models([actor.model for actor in actors], models, targets, baking)
