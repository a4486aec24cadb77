"""Godot, Unreal and glTF: a model, and maps in their conventions."""

from collections.abc import Sequence
from pathlib import Path

import bpy

from ..maps.encoding import Encoding
from ..maps.vectors import Floats
from ..progress import Progress
from .conversion import convert_sheet, sheet_pixels, stays_on_sheet
from .delivery import ExportReport, deliver
from .fbx import fbx_bytes
from .glb import Occlusion, glb_bytes
from .model import MAPS_SHARE
from .pictures import png, stack
from .reading import read_model
from .settings import ExportSettings
from .staging import stage

GODOT, UNREAL = Encoding("tangent"), Encoding("tangent", flip_green=True)


def export_glb(
    objects: Sequence[bpy.types.Object],
    name: str,
    settings: ExportSettings,
    path: Path,
    report: ExportReport,
    progress: Progress,
) -> None:
    """glTF has a slot for AO only, so Godot gets the bent normal beside the model."""
    model = read_model(objects, report.warnings, textures_only=True)
    files, pictures = {}, {}
    for sheet, stem in model.sheets(progress):
        if settings.to == "godot":
            pixels, record = convert_sheet(model, sheet, GODOT)
            files[f"{stem}_bent.png"] = png(stack(pixels[..., :3], 1.0), record).content
        pictures[sheet] = f"{stem}_ao", _gray_ao(sheet_pixels(sheet))
    if settings.to == "godot" and any(finish.channel for finish in model.names):
        report.notes.append("The maps are on UV2, so the bent normal needs a shader: see the Godot guide.")
    clamps = {sheet: stays_on_sheet(model, sheet) for sheet in pictures}

    progress(MAPS_SHARE, "Writing the model")
    occlusions = {
        material: Occlusion(*pictures[finish.sheet], finish.channel or 0, clamps[finish.sheet])
        for finish, material in stage(model, {}, own_materials=True).items()
        if finish.sheet
    }
    tangents = settings.to == "godot" or any(look.normal.texture for look in model.looks.values())
    report.model = (
        path if path.suffix.lower() == ".glb" and not path.is_dir() else path / name / f"{name}.glb"
    )
    files[report.model.name] = glb_bytes(occlusions, settings.animations, tangents)
    report.files = deliver(files, report.model.parent, settings.overwrite)


def export_unreal(
    objects: Sequence[bpy.types.Object],
    name: str,
    settings: ExportSettings,
    path: Path,
    report: ExportReport,
    progress: Progress,
) -> None:
    model = read_model(objects, report.warnings)
    files = {}
    for sheet, stem in model.sheets(progress):
        pixels, record = convert_sheet(model, sheet, UNREAL)
        files[f"{stem}_bent.png"] = png(stack(pixels[..., :3], 1.0), record).content
        files[f"{stem}_ao.png"] = _gray_ao(pixels)
    report.notes.append("Import the FBX with its normals and tangents: the bent normals depend on them.")
    if any(finish.channel for finish in model.names):
        report.notes.append("The maps are on UV channel 1.")

    progress(MAPS_SHARE, "Writing the model")
    stage(model, {"tangent": UNREAL}, own_materials=True)
    report.model = path / name / f"{name}.fbx"
    files[report.model.name] = fbx_bytes(model, settings.animations)
    report.files = deliver(files, report.model.parent, settings.overwrite)


def _gray_ao(pixels: Floats) -> bytes:
    return png(stack(pixels[..., 3:].repeat(3, axis=2), 1.0)).content
