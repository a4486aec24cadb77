"""Opening a model together with the maps that an earlier `dirao bake` wrote."""

from dataclasses import replace
from pathlib import Path

import bpy

from ..bake.report import BakedMap, BakeReport, read_map
from ..bake.results.map_images import load_images
from ..bake.results.storing import apply_report
from ..blender.data.fingerprint import fingerprint
from ..blender.data.scratch import Scratch
from ..blender.data.stored_maps import StoredMap, store_maps
from ..blender.models.opening import MODEL_SUFFIXES, open_model
from ..core.common.errors import DiraoError
from .receipt import Receipt, sha256_of

COPY_SUFFIX = "_baked"
"""In models that 1.0 wrote, the mesh that stands for an object which is none."""


def open_baked(model: Path, output: Path | None, trust_scripts: bool) -> Path:
    """Open a model with any maps that `dirao bake` wrote to `output`, or to the model's folder in it.

    Returns the file that was opened.
    """
    if not output:
        open_model(model, trust_scripts)
        return model
    found = [
        (folder, receipt) for folder in (output / model.stem, output) if (receipt := Receipt.read(folder))
    ]
    if not found or "maps" not in found[0][1].details:
        raise DiraoError(f'"{output}" holds no bake of "{model.name}". Leave out --maps, and one is made.')
    folder, receipt = found[0]
    maps = [
        read_map({**each, "path": each["path"] and folder / each["path"]}) for each in receipt.details["maps"]
    ]
    # Where the maps need a new UV layer or attribute, the bake wrote a model that has it.
    written = [name for name in receipt.outputs if "/" not in name and Path(name).suffix in MODEL_SUFFIXES]
    if written and receipt.inputs.get(receipt.source) != sha256_of(model):
        raise DiraoError(f'"{model.name}" is not the model that was baked to "{folder}". Bake it again.')
    open_model(opened := folder / written[0] if written else model, trust_scripts)
    if not written:
        apply_report(BakeReport(maps, device="", seconds=0), pack=False)
    elif not written[0].endswith(".blend"):
        _store_again(maps)
    return opened


def _store_again(maps: list[BakedMap]) -> None:
    """Only a .blend remembers its maps. Other formats may rename layers too, but keep their order."""
    by_object: dict[str, list[StoredMap]] = {}
    names = {baked.name for baked in maps}
    images = load_images(maps, names, pack=False, made=Scratch())
    for name in sorted(names):
        tiles = [baked for baked in maps if baked.name == name]
        for entry in {entry.name: entry for baked in tiles for entry in baked.objects}.values():
            obj = bpy.data.objects.get(entry.name + COPY_SUFFIX) or bpy.data.objects.get(entry.name)
            if not obj:
                raise DiraoError(f'"{entry.name}" has another name in the baked model. Leave out --maps.')
            if obj.type != "MESH" or not (obj.data.uv_layers if tiles[0].path else obj.data.color_attributes):
                continue  # the format could not hold its layer, so it is baked again
            record = replace(
                tiles[0].record,
                uv_layer=_same_or_last(tiles[0].record.uv_layer, obj.data.uv_layers.keys()),
                attribute=_same_or_last(tiles[0].record.attribute, obj.data.color_attributes.keys()),
            )
            stored = StoredMap(record, images.get(name), entry.slots, fingerprint(obj, record.uv_layer))
            by_object.setdefault(obj.name, []).append(stored)
    for name, own in by_object.items():
        store_maps(bpy.data.objects[name], own)


def _same_or_last(name: str, names: list[str]) -> str:
    return names[-1] if name and names and name not in names else name
