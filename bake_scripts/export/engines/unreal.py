"""Unreal: an FBX, with bent normal and AO maps beside it."""

from collections.abc import Sequence
from pathlib import Path

import bpy

from ...core.common.progress import Progress
from ...core.maps.encoding import Encoding
from ..ledger import deliver
from ..model.exported_model import MAPS_SHARE
from ..model.from_scene import read_model
from ..model.to_scene import prepare_scene
from ..report import ExportReport
from ..settings import ExportSettings
from ..textures.map_conversion import convert_tile
from ..textures.pixels import gray_ao_png, png, stack
from ..writers.fbx import fbx_bytes

UNREAL = Encoding("tangent", flip_green=True)


def export_unreal(
    objects: Sequence[bpy.types.Object], name: str, settings: ExportSettings, path: Path, progress: Progress
) -> ExportReport:
    report = ExportReport()
    model = read_model(objects, report.warnings)
    files = {}
    for tile, stem in model.map_tiles(progress):
        pixels, record = convert_tile(model, tile, UNREAL)
        files[f"{stem}_bent.png"] = png(stack(pixels[..., :3], 1.0), record).content
        files[f"{stem}_ao.png"] = gray_ao_png(pixels)
    report.notes.append("Import the FBX with its normals and tangents: the bent normals depend on them.")
    if any(variant.channel for variant in model.names):
        report.notes.append("The maps are on UV channel 1.")

    progress(MAPS_SHARE, "Writing the model")
    prepare_scene(model, {"tangent": UNREAL}, own_materials=True)
    report.model = path / name / f"{name}.fbx"
    files[report.model.name] = fbx_bytes(model, settings.animations)
    report.files = deliver(files, report.model.parent, settings.overwrite)
    return report
