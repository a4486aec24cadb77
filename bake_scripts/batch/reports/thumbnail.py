"""An asset's picture in the report."""

from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np

from ...bake.report import BakeReport
from ...blender.data.image_files import read_image
from ...core.common.vectors import Floats
from ...core.images.formats import write_image

SIDE = 128


def write_thumbnail(path: Path, objects: Sequence[bpy.types.Object], report: BakeReport, draw: bool) -> None:
    """The model, lit with its maps; or its first map, on a machine that cannot draw."""
    pixels = _drawn(objects) if draw else None
    if pixels is None and (image := report.maps[0].path):
        pixels = _shrunk(read_image(image))
    if pixels is not None:
        write_image(path, pixels)


def _drawn(objects: Sequence[bpy.types.Object]) -> Floats | None:
    try:
        from ...preview.pictures.offscreen_renderer import thumbnail

        return thumbnail(objects, SIDE)
    except Exception:  # no trouble with a graphics driver is worth failing the asset for
        return None


def _shrunk(pixels: Floats) -> Floats:
    rows, columns = (np.linspace(0, side - 1, SIDE).astype(int) for side in pixels.shape[:2])
    small = pixels[np.ix_(rows, columns)]
    return np.dstack([small[..., :3] * small[..., 3:], np.ones((SIDE, SIDE))])
