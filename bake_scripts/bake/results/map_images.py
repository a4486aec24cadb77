"""A bake's files as images in the open file."""

from pathlib import Path

import bpy

from ...blender.data.image_files import relative_to_blend
from ...blender.data.scratch import Scratch
from ...blender.data.stored_maps import PROPERTY, map_users
from ...core.common.errors import DiraoError
from ..report import BakedMap


def load_images(
    maps: list[BakedMap], names: set[str], pack: bool, made: Scratch
) -> dict[str, bpy.types.Image]:
    """An image for each of the named maps that has files."""
    tiles: dict[str, list[BakedMap]] = {}
    for baked in maps:
        if baked.path and baked.name in names:
            tiles.setdefault(baked.name, []).append(baked)
    return {name: _load(each, pack, made) for name, each in tiles.items()}


def _load(tiles: list[BakedMap], pack: bool, made: Scratch) -> bpy.types.Image:
    """One map, or the tiles of one UDIM set."""
    paths = [Path(tile.path or "").absolute() for tile in tiles]
    for path in paths:
        if not path.is_file():
            raise DiraoError(f'The baked map "{path}" is gone. Bake again.')
    image = made.add(bpy.data.images.load(str(paths[0])))
    if first := tiles[0].tile:
        image.source = "TILED"
        image.filepath = str(paths[0].with_suffix("").with_suffix(f".<UDIM>{paths[0].suffix}"))
        numbers = {tile.tile for tile in tiles}
        for number in numbers - {tile.number for tile in image.tiles}:
            image.tiles.new(number)
        for stray in [tile for tile in image.tiles if tile.number not in numbers]:
            image.tiles.remove(stray)
        image.tiles.active = image.tiles.get(first)
    image.colorspace_settings.is_data = True
    image.alpha_mode = "CHANNEL_PACKED"
    image[PROPERTY] = tiles[0].record.to_json()  # marks it as ours
    if pack:
        image.pack()
        image.filepath_raw = f"//{Path(image.filepath_raw).name}"
    elif bpy.context.preferences.filepaths.use_relative_paths:
        image.filepath_raw = relative_to_blend(Path(image.filepath_raw))
    return image


def retire(successors: dict[bpy.types.Image, bpy.types.Image | None]) -> None:
    """Hand the users of earlier bakes' images to the new ones, unless an object still has them as its map."""
    kept = map_users()
    retired = [old for old in successors if old not in kept and PROPERTY in old and not old.library]
    for old in retired:
        if successors[old] and old.users:
            old.user_remap(successors[old])
    bpy.data.batch_remove([old for old in retired if successors[old] or not old.users])
