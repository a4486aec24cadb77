"""The settings as the `lighting` block of shaders/viewport/shading.glsl."""

from functools import lru_cache
from pathlib import Path

import bpy
import numpy as np
from gpu.types import GPUTexture

from ...blender.data.image_files import read_image
from ...core.common.errors import DiraoError
from ...core.common.options import suggestion
from ...core.common.vectors import Floats, unit
from ...core.images.srgb import to_linear
from ..settings import MODES, OCCLUSIONS, PreviewSettings
from .camera import direction_from
from .device import blank_texture, new_block, new_texture, numbered
from .sky import turn

SHADING_FILES = ("lighting.glsl", "viewport/shading.glsl")
SHADING_DEFINES = numbered("MODE", MODES) | numbered("OCCLUSION", OCCLUSIONS)
SHADING_BLOCKS = {"lighting": "Lighting"}


class Lighting:
    """Bind `block` as "lighting" in a shader that is built with the three constants above."""

    def __init__(self, settings: PreviewSettings, sky: Floats) -> None:
        """`sky` is from `sky.read_sky`."""
        direction, color = read_sun(settings)
        harmonics = turn(sky, settings.sky_rotation) * settings.sky_strength
        mode, occlusion = list(MODES).index(settings.mode), list(OCCLUSIONS).index(settings.occlusion)
        self.block = new_block(
            np.c_[harmonics, np.zeros(9)],
            [*direction, np.radians(settings.softness)],
            [*color, settings.ambient_factor],
            [*to_linear(np.array(settings.sky_color)), settings.hemisphere],
            [*to_linear(np.array(settings.ground_color)), settings.attenuation],
            [mode, occlusion, settings.materials, bool(settings.height_map)],
        )
        self.heights = blank_texture()
        if settings.height_map:
            path = Path(settings.height_map).expanduser()
            self.heights = height_texture(path, path.is_file() and path.stat().st_mtime)


@lru_cache(maxsize=1)
def height_texture(path: Path, modified: float) -> GPUTexture:
    return new_texture(read_image(path), "RGBA16F")


def read_sun(settings: PreviewSettings) -> tuple[Floats, Floats]:
    """The direction towards the sun, and what a white surface that faces it reflects."""
    if not settings.sun:
        return direction_from(settings.sun_rotation, settings.sun_elevation), np.full(
            3, settings.sun_strength
        )
    lamps = {obj.name: obj for obj in bpy.data.objects if obj.type == "LIGHT" and obj.data.type == "SUN"}
    if settings.sun not in lamps:
        raise DiraoError(f'There is no sun lamp "{settings.sun}".{suggestion(settings.sun, lamps)}')
    lamp = lamps[settings.sun]
    energy = lamp.data.energy * 2 ** getattr(lamp.data, "exposure", 0)
    return unit(np.array(lamp.matrix_world)[:3, 2]), np.array(lamp.data.color) * energy / np.pi
