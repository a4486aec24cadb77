"""Moving images between the open file and folders."""

import dataclasses
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from bpy.types import Context, Image, Object

from ...bake_scripts.bake.report import BakedMap, BakeReport
from ...bake_scripts.bake.results.map_folder import MapDestination, copied_to
from ...bake_scripts.bake.results.map_images import load_images, retire
from ...bake_scripts.bake.results.storing import apply_report, for_objects
from ...bake_scripts.blender.data.arrays import read_pixels
from ...bake_scripts.blender.data.image_files import file_of
from ...bake_scripts.blender.data.scratch import Scratch
from ...bake_scripts.blender.data.stored_maps import PROPERTY
from ...bake_scripts.core.common.errors import DiraoError
from ...bake_scripts.core.common.options import Settings, option
from ...bake_scripts.core.common.safe_files import UniqueNames, safe_name, whole_file
from ...bake_scripts.core.images.formats import write_image
from .. import preview


class UseOnObject(Settings):
    receiver: str = option(
        "",
        "Use On",
        "The object that gets the new map in place of its own, for preview and export. Optional",
        kind="object",
    )


def use_map(context: Context, baked: BakedMap, receiver: Object | None, folder: Path | None) -> None:
    """Take in a map that was made from images: onto an object, or else as an image of its own."""
    report = BakeReport([for_objects(baked, [receiver]) if receiver else baked], device="", seconds=0)
    with copied_to(folder, report) as report:
        if receiver:
            apply_report(report, pack=not folder)
            preview.show(context)
        else:
            load_loose(report.maps, f"{baked.name}_dirao", pack=not folder)


def load_passes(report: BakeReport, pack: bool) -> dict[str, Image]:
    """Load every map's kept passes. Returns those of the first map, by kind."""
    tiles: dict[tuple[str, str], list[BakedMap]] = {}
    for baked in report.maps:
        for kind, path in baked.passes.items():
            tiles.setdefault((baked.name, kind), []).append(dataclasses.replace(baked, path=path))
    images = {key: load_loose(each, "_".join(key), pack) for key, each in tiles.items()}
    return {kind: image for (name, kind), image in images.items() if name == report.maps[0].name}


def load_loose(tiles: list[BakedMap], name: str, pack: bool) -> Image:
    """An image that no object holds. It takes the place of our earlier one of that name."""
    earlier = bpy.data.images.get((name, None))
    with Scratch() as made:
        (image,) = load_images(tiles, {tiles[0].name}, pack, made).values()
        made.keep()
    image.use_fake_user = True
    if earlier:
        retire({earlier: image})
    image.name = name
    return image


def packed_maps() -> list[Image]:
    return [image for image in bpy.data.images if PROPERTY in image and image.packed_files and image.users]


def save_packed(folder: Path) -> list[Path]:
    """Write every packed map into a folder, and replace no file that is not this file's own."""
    destination, names, paths = MapDestination(folder, bpy.data.objects.keys()), UniqueNames(), []
    with TemporaryDirectory(prefix="dirao-") as scratch:
        for image in packed_maps():
            files = _write_packed(image, Path(scratch), names)
            stem = files[0].stem.rpartition("_")[0] or files[0].name.partition(".")[0]
            paths += destination.add(stem, files, [image.name])
        with destination.written():
            return paths


def _write_packed(image: Image, folder: Path, names: UniqueNames) -> list[Path]:
    """The very bytes that were packed, a file for each UDIM tile. Blender's own saving can spoil a map."""
    paths = []
    for packed in image.packed_files:
        original = Path(bpy.path.basename(packed.filepath) or image.name)
        suffix = original.suffix if original.suffix[1:].isalnum() else ""
        paths.append(folder / f"{names.claim(original.stem)}{suffix}")
        with whole_file(paths[-1]) as partial:
            partial.write_bytes(packed.packed_file.data)
    return paths


def as_file(image: Image, scratch: Path) -> Path:
    """A file with what the image shows now: its own if that is up to date, or else one in `scratch`."""
    if image.source == "TILED":
        raise DiraoError(f'"{image.name}" is a UDIM set. Open its tiles as single images, one at a time.')
    if image.is_dirty or image.source == "GENERATED":
        path = scratch / f"{safe_name(image.name)}{'.exr' if image.is_float else '.png'}"
        write_image(path, read_pixels(image))
        return path
    if image.packed_files:
        return _write_packed(image, scratch, UniqueNames())[0]
    return file_of(image)
