"""Reading any image that Blender can, as the numbers in the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np

from ..errors import DiraoError
from ..maps.vectors import Floats
from ..settings import MAX_SIZE


def read_image(path: Path) -> Floats:
    """(height, width, 4) float32, bottom row first: no colour management, and RGB untouched by alpha."""
    with _loaded(path) as image:
        width, height = image.size
        if not width:
            raise DiraoError(f'Cannot read "{path}": it is damaged, or not an image.')
        if max(width, height) > MAX_SIZE:
            raise DiraoError(f'"{path}" is {width}x{height}; the limit is {MAX_SIZE} pixels a side.')
        pixels = np.empty((height, width, 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
    return pixels


@contextmanager
def _loaded(path: Path) -> Iterator[bpy.types.Image]:
    if not path.is_file():
        raise DiraoError(f'Cannot read "{path}": there is no such file.')
    try:
        image = bpy.data.images.load(str(path.resolve()))
    except RuntimeError as error:
        raise DiraoError(f'Cannot read "{path}": it is damaged, or not an image.') from error
    try:
        image.colorspace_settings.is_data = True
        image.alpha_mode = "CHANNEL_PACKED"
        yield image
    finally:
        bpy.data.images.remove(image)
