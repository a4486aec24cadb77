"""Pictures of the open scene, drawn with no window."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...bake.plan.high_low_pairs import pairs_by_name, without_sources
from ...bake.plan.object_choice import choose_objects
from ...bake.plan.occluder_choice import candidates
from ...bake.settings import BakeSettings
from ...blender.data.scratch import Scratch
from ...blender.scene.snapshot import take_snapshots
from ...core.common.errors import DiraoError
from ...core.common.vectors import Floats
from ...core.images.srgb import to_srgb
from ..drawing import device
from ..drawing.camera import View, direction_from, frame
from ..drawing.lighting import Lighting
from ..drawing.lit_meshes import draw_models
from ..drawing.materials import TileCache
from ..drawing.shapes import Model, Shape, maps_of
from ..drawing.sky import read_sky
from ..live.occluder_groups import group_models
from ..live.occlusion import Live
from ..settings import PictureSettings

SUPERSAMPLING = 2
BACKGROUND = (0.17, 0.18, 0.2)
FRAMED_POINTS = 200_000
"""For each model; a larger one is framed by its bounding box."""


class OffscreenRenderer:
    """Some objects as a render shows them, ready to be drawn many times from one place."""

    def __init__(
        self,
        objects: Sequence[bpy.types.Object],
        settings: PictureSettings,
        bake_settings: BakeSettings | None = None,
        view: View | None = None,
    ) -> None:
        """Live occlusion follows `bake_settings`. With no `view`, the settings' camera frames the objects."""
        device.start()
        bake_settings = bake_settings or BakeSettings()
        self.settings = settings
        self._sky = read_sky(settings, bpy.context.scene.world)
        models = read_models(candidates(objects, bake_settings) if settings.live else objects)
        names = {obj.name_full for obj in objects}
        self.models = [model for model in models if model.owner in names]
        if not self.models:
            raise DiraoError("There is nothing to draw: the objects have no faces.")
        self.view = view or self._framing()
        self._target = device.RenderTarget(self.view.size, ["RGBA32F"])
        self._live = Live(self.view.size) if settings.live else None
        if self._live:
            groups = group_models(self.models, models, objects, bake_settings)
            self._live.restart(groups, self.view, self._lighting(mode="combined"), bake_settings)
            self._live.refine()

    def light(self, **changes: Any) -> Floats:
        """(height, width, 4) linear light and coverage, bottom row first, with some settings changed."""
        lighting = self._lighting(**changes)
        with self._target.bound(clear=True):
            draw_models(self.models, self.view, lighting, self._live.sums if self._live else ())
        return self._target.read()

    def picture(self, **changes: Any) -> Floats:
        """Like `light`, but in sRGB over the background, smoothed and opaque."""
        return develop(self.light(**changes))

    def _lighting(self, **changes: Any) -> Lighting:
        return Lighting(dataclasses.replace(self.settings, **changes), self._sky)

    def _framing(self) -> View:
        points = np.concatenate([model.points(FRAMED_POINTS) for model in self.models])
        back = direction_from(self.settings.view_rotation, self.settings.view_elevation)
        return frame(points, back, self.settings.picture_size * SUPERSAMPLING)


def check_lighting(settings: PictureSettings) -> None:
    """Raise now, and not after a bake, if there is no GPU, or a file or the lamp is wrong."""
    device.start()
    Lighting(dataclasses.replace(settings, mode="combined"), read_sky(settings, None))


def develop(light: Floats) -> Floats:
    samples = np.ones_like(light)
    samples[..., :3] = np.where(light[..., 3:] > 0, to_srgb(light[..., :3]), np.float32(BACKGROUND))
    return shrink(samples)


def shrink(samples: Floats) -> Floats:
    offsets = range(SUPERSAMPLING)
    return np.mean([samples[y::SUPERSAMPLING, x::SUPERSAMPLING] for y in offsets for x in offsets], axis=0)


def read_models(objects: Sequence[bpy.types.Object]) -> list[Model]:
    models = []
    tiles: TileCache = {}
    unmapped: dict[bpy.types.Mesh, Shape] = {}
    with Scratch() as scratch:
        for owner, snapshot in take_snapshots(objects, scratch).items():
            for shown in snapshot.shown:
                source = bpy.data.objects.get(shown.name, owner) if shown.instanced else owner
                maps = maps_of(source, owner, shown.instanced)
                shape = None if maps else unmapped.get(shown.mesh)
                shape = shape or Shape(shown.mesh, list(shown.mesh.materials), maps, tiles)
                if not maps:
                    unmapped[shown.mesh] = shape
                models.append(Model(owner.name_full, shape, shown.matrices))
    return models


def thumbnail(objects: Sequence[bpy.types.Object] = (), size: int = 256, mode: str = "combined") -> Floats:
    """The objects, or else the whole scene, lit with their stored maps: pixels for `write_image`."""
    subjects = without_sources(objects or choose_objects(), pairs_by_name())
    return OffscreenRenderer(subjects, PictureSettings(mode=mode, picture_size=size)).picture()
