"""The other files that decide what an opened model looks like."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import bpy

from ..blender.data.bundled_libraries import bundled_module
from ..blender.data.stored_maps import stored_maps
from ..blender.models.formats import GLTF_SUFFIXES, USD_SUFFIXES
from ..blender.models.gltf_json import read_gltf_json
from ..blender.models.text_checks import material_libraries

TILE_TOKEN = re.compile("<UDIM>|<UVTILE>")


def referenced_files(source: Path) -> set[Path]:
    """Missing files are among them. The maps of earlier bakes are not: they play no part in a new one."""
    maps = {stored.image for obj in bpy.data.objects for stored in stored_maps(obj) if stored.image}
    results = {bpy.path.abspath(image.filepath, library=image.library) for image in maps}
    names = {name for name in bpy.utils.blend_paths(absolute=True, packed=True) if name}
    files = {file for name in names - results for file in _tiles(Path(name))}
    if source.is_file():
        files.update(source.parent / name.replace("\\", "/") for name in _read_by_importer(source))
    return files


def _tiles(path: Path) -> list[Path]:
    if not TILE_TOKEN.search(path.name):
        return [path]
    return list(path.parent.glob(TILE_TOKEN.sub("*", glob.escape(path.name))))


def _read_by_importer(source: Path) -> Iterator[str]:
    """Files that Blender keeps no link to once it has imported them."""
    suffix = source.suffix.lower()
    if suffix in GLTF_SUFFIXES:
        document = read_gltf_json(source)
        uris = (entry.get("uri", "") for key in ("buffers", "images") for entry in document.get(key, ()))
        yield from (unquote(uri) for uri in uris if uri and not uri.startswith("data:"))
    elif suffix == ".obj":
        yield from material_libraries(source)
    elif suffix in USD_SUFFIXES and (usd := bundled_module("pxr.UsdUtils")):
        layers, assets, missing = usd.ComputeAllDependencies(str(source))
        yield from (*(layer.realPath for layer in layers), *assets, *missing)
