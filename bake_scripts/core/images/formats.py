"""Image files whose RGB is independent of their alpha, and which can carry texts.

Blender's own writers divide a float image's RGB by its alpha, which ruins a bent normal.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.errors import DiraoError
from ..common.safe_files import whole_file
from . import exr, png, tga


class FileFormat(NamedTuple):
    suffix: str
    dtype: type[np.generic]


FILE_FORMATS = {
    "png": FileFormat(".png", np.uint8),
    "png16": FileFormat(".png", np.uint16),
    "tga": FileFormat(".tga", np.uint8),
    "exr": FileFormat(".exr", np.float32),
}

_CONTAINERS = {".png": png, ".tga": tga, ".exr": exr}


def quantise(values: NDArray[Any], dtype: Any) -> NDArray[Any]:
    """Floats in 0-1 as the nearest values of a file format's type."""
    if np.issubdtype(dtype, np.floating):
        return values.astype(dtype, copy=False)
    scaled = np.clip(values, 0, 1, dtype=np.float32)
    scaled *= np.iinfo(dtype).max
    return np.rint(scaled, out=scaled).astype(dtype)


def format_of(path: Path) -> FileFormat:
    """The usual format for a file name."""
    for file_format in FILE_FORMATS.values():
        if file_format.suffix == path.suffix.lower():
            return file_format
    raise DiraoError(f'Cannot write "{path}": use a name that ends in {", ".join(_CONTAINERS)}.')


def write_image(path: Path, pixels: NDArray[Any], texts: Mapping[str, str] | None = None) -> None:
    """Write (height, width, 4) pixels, bottom row first, whole or not at all.

    The suffix picks the container. Floats for a PNG or a TGA are rounded to 8 bits.
    """
    usual = format_of(path)
    if FileFormat(usual.suffix, pixels.dtype.type) not in FILE_FORMATS.values():
        white = np.iinfo(pixels.dtype).max if np.issubdtype(pixels.dtype, np.integer) else 1
        pixels = quantise(pixels / np.float32(white), usual.dtype)
    with whole_file(path) as partial:
        _CONTAINERS[usual.suffix].write(partial, pixels, texts or {})


def read_texts(path: Path) -> dict[str, str]:
    """A file's metadata, or none in a format that we never write. Raises OSError or ValueError."""
    container = _CONTAINERS.get(path.suffix.lower())
    return container.read_texts(path) if container else {}


def read_size(path: Path) -> tuple[int, int] | None:
    """The width and height that a file's header claims; None if it is not one that we can read."""
    with suppress(KeyError, OSError, DiraoError):
        return _CONTAINERS[path.suffix.lower()].read_size(path)
    return None
