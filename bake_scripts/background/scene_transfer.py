"""Handing the open file, exactly as the artist sees it, to a background Blender."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..blender.data.arrays import read_pixels
from ..blender.data.fingerprint import object_key
from ..blender.data.quiet import quiet
from ..blender.models.opening import last_line, open_model
from ..core.common.errors import DiraoError
from ..core.common.progress import Progress
from ..core.uv.udim import LAST_TILE
from .preferences import scripts_are_trusted
from .serving import call
from .worker import Worker

SceneTransfer = dict[str, Any]


def start_on_scene(
    worker: Worker, function: Callable[..., Any], objects: Sequence[bpy.types.Object], **arguments: Any
) -> None:
    """Have a worker call `function(objects, **arguments)` in its own copy of the open file."""
    worker.start(_call_on_scene, transfer=send_scene(objects, worker.folder), function=function, **arguments)


def _call_on_scene(
    transfer: SceneTransfer, function: Callable[..., Any], progress: Progress, **arguments: Any
) -> Any:
    with received_scene(transfer) as objects:
        return call(function, progress, objects=objects, **arguments)


def send_scene(objects: Sequence[bpy.types.Object], folder: Path) -> SceneTransfer:
    """Save a copy in the folder, with all that a saved file lacks."""
    copy = folder / "copy" / (Path(bpy.data.filepath).stem or "untitled")
    copy.parent.mkdir()
    try:
        _save_copy(copy.with_name(f"{copy.name}.blend"))
        paint = {
            each.name: _save_paint(each, folder / f"paint{n}") for n, each in enumerate(_painted_images())
        }
    except (RuntimeError, OSError) as error:
        raise DiraoError(f'Cannot save a working copy in "{folder.parent}": {last_line(error)}.') from error
    _link_physics_caches(copy)
    return {
        "path": f"{copy}.blend",
        "trusted": scripts_are_trusted(),
        "scene": bpy.context.scene.name_full,
        "view_layer": bpy.context.view_layer.name,
        "objects": [object_key(obj) for obj in objects],
        "paint": paint,
    }


@contextmanager
def received_scene(transfer: SceneTransfer) -> Iterator[list[bpy.types.Object]]:
    """Open the copy in place of the open file, and yield its objects."""
    open_model(Path(transfer["path"]), transfer["trusted"])
    for name, path in transfer["paint"].items():
        if image := bpy.data.images.get((name, None)):
            _restore_paint(image, Path(path))
    scene = next(scene for scene in bpy.data.scenes if scene.name_full == transfer["scene"])
    objects = {object_key(obj): obj for obj in scene.objects}
    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[transfer["view_layer"]]):
        yield [objects[tuple(key)] for key in transfer["objects"]]


def _painted_images() -> list[bpy.types.Image]:
    return [image for image in bpy.data.images if image.is_dirty and image.users and not image.library]


def _save_copy(path: Path) -> None:
    preferences = bpy.context.preferences
    thumbnail, was_dirty = preferences.filepaths.file_preview_type, preferences.is_dirty
    preferences.filepaths.file_preview_type = "NONE"  # it costs a render, and stays in the system's cache
    try:
        with quiet():
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False, relative_remap=True)
    finally:
        preferences.filepaths.file_preview_type = thumbnail
        preferences.is_dirty = was_dirty


def _link_physics_caches(copy: Path) -> None:
    """Blender looks for a simulation's disk cache beside the file, under the file's name."""
    caches = Path(bpy.data.filepath).with_name(f"blendcache_{copy.name}") if bpy.data.filepath else None
    if caches and caches.is_dir():
        with suppress(OSError):  # Windows may forbid links
            copy.with_name(caches.name).symlink_to(caches, target_is_directory=True)


def _save_paint(image: bpy.types.Image, stem: Path) -> str:
    if image.source == "TILED":  # `pixels` shows only the first tile
        return _save_tiles(image, f"{stem}.<UDIM>.img")
    pixels = read_pixels(image)
    if not image.is_float:
        pixels = np.rint(np.multiply(pixels, 255, out=pixels), out=pixels).astype(np.uint8)
    np.save(stem.with_suffix(".npy"), pixels)
    return str(stem.with_suffix(".npy"))


def _save_tiles(image: bpy.types.Image, path: str) -> str:
    """Blender saves the tiles in turn, and then, even for a copy, takes the files for the image's own.

    An empty last tile stops it just short of that.
    """
    stopper = image.tiles.new(LAST_TILE)
    try:
        with bpy.context.temp_override(edit_image=image), quiet(), suppress(RuntimeError):
            bpy.ops.image.save_as(filepath=path, copy=True, save_as_render=False, relative_path=False)
    finally:
        image.tiles.remove(stopper)
    for tile in image.tiles:
        if not Path(path.replace("<UDIM>", str(tile.number))).is_file():
            raise DiraoError(f'Tile {tile.number} of "{image.name}" is missing. Fill it or remove it.')
    return path


def _restore_paint(image: bpy.types.Image, path: Path) -> None:
    if image.source == "TILED":
        first = path.name.replace("<UDIM>", str(image.tiles[0].number))
        painted = bpy.data.images.load(str(path.with_name(first)))
        painted.source = "TILED"
        painted.colorspace_settings.name = image.colorspace_settings.name
        painted.alpha_mode = image.alpha_mode
    else:
        pixels = np.load(path)
        is_float = pixels.dtype == np.float32
        painted = bpy.data.images.new(image.name, *pixels.shape[1::-1], alpha=True, float_buffer=is_float)
        if not is_float or image.colorspace_settings.is_data:  # other float pixels are linear already
            painted.colorspace_settings.name = image.colorspace_settings.name
        painted.alpha_mode = image.alpha_mode
        painted.pixels.foreach_set(np.divide(pixels, 1 if is_float else 255, dtype=np.float32).ravel())
    image.user_remap(painted)
