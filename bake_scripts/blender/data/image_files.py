"""Reading any image that Blender can, as the numbers in the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ...core.common.errors import DiraoError
from ...core.common.limits import MAX_SIZE
from ...core.common.vectors import Floats
from ...core.images.formats import read_size
from ...core.uv.udim import FIRST_TILE, UDIM_COLUMNS
from .arrays import read_pixels
from .bundled_libraries import bundled_module


def read_image(path: Path) -> Floats:
    """(height, width, 4) float32, bottom row first: no colour management, and RGB untouched by alpha."""
    with _loaded(path) as image:
        width, height = image.size
        if not width:
            raise DiraoError(f'Cannot read "{path}": it is damaged, or not an image.')
        _check_size(path, width, height)
        return read_pixels(image)


def file_of(image: bpy.types.Image, tile: int = FIRST_TILE) -> Path:
    """Where an image, or one tile of a UDIM set, is on disk."""
    row, column = divmod(tile - FIRST_TILE, UDIM_COLUMNS)
    path = bpy.path.abspath(image.filepath, library=image.library)
    return Path(path.replace("<UDIM>", str(tile)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}"))


def is_missing(image: bpy.types.Image | None) -> bool:
    return image is None or (
        image.source == "FILE" and not image.packed_file and not file_of(image).is_file()
    )


def packed_tile(image: bpy.types.Image, tile: int) -> bytes | None:
    """The tile's file, if it is packed into the .blend."""
    return next((each.packed_file.data for each in image.packed_files if each.tile_number == tile), None)


def _check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_SIZE:
        raise DiraoError(f'"{path}" is {width}x{height}; the limit is {MAX_SIZE} pixels a side.')


def _claimed_size(path: Path) -> tuple[int, int]:
    """From the header alone: Blender decodes the whole image before it tells its size."""
    if (size := read_size(path)) or not (library := bundled_module("OpenImageIO")):
        return size or (0, 0)
    spec = library.ImageBuf(str(path)).spec()
    return spec.width, spec.height


@contextmanager
def _loaded(path: Path) -> Iterator[bpy.types.Image]:
    if not path.is_file():
        raise DiraoError(f'Cannot read "{path}": there is no such file.')
    _check_size(path, *_claimed_size(path))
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


def saved_path() -> Path | None:
    """Of the open file; None if it was never saved."""
    return Path(bpy.data.filepath) if bpy.data.filepath else None


def relative_to_blend(path: Path) -> str:
    """As Blender spells a path from the open file; absolute where there can be none."""
    if bpy.data.filepath and Path(bpy.data.filepath).drive == path.drive:
        return str(bpy.path.relpath(str(path)))
    return str(path)
