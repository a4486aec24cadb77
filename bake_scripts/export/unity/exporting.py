"""Gathering a model's assets for Unity."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import bpy
import numpy as np

from ...maps.encoding import Encoding
from ...progress import Progress
from ..conversion import convert_sheet, stays_on_sheet
from ..delivery import ExportReport, deliver
from ..fbx import fbx_bytes
from ..model import MAPS_SHARE, Finish, Model, Sheet
from ..pictures import Picture, png
from ..reading import read_model
from ..settings import ExportSettings
from ..staging import stage
from .assets import ROOT, model_asset, shader_assets
from .hdrp import hdrp_materials
from .lit import lit_material
from .material_file import MaterialFile
from .project import Project, package
from .textures import Textures

PACKAGE_SUFFIX = ".unitypackage"
ENCODINGS = {space: Encoding(space, "unity") for space in ("tangent", "object")}


def export_unity(
    objects: Sequence[bpy.types.Object],
    name: str,
    settings: ExportSettings,
    path: Path,
    report: ExportReport,
    progress: Progress,
) -> None:
    name = _visible(name)
    project = None if path.suffix.lower() == PACKAGE_SUFFIX and not path.is_dir() else Project.at(path)
    hdrp = settings.pipeline == "hdrp" or (settings.pipeline == "auto" and bool(project and project.has_hdrp))
    place = project.model_place(name) if project else ROOT.beside(f"{name}/{name}.fbx")

    model = read_model(objects, report.warnings, settings.space, textures_only=hdrp, map_first=hdrp)
    report.warnings += _approximations(model)
    textures = Textures(place, report.warnings)
    if hdrp:
        files = hdrp_materials(model, ENCODINGS, textures, report.notes, progress)
    else:
        files = _lit_materials(model, textures, progress)

    progress(MAPS_SHARE, "Writing the model")
    names = stage(model, ENCODINGS, own_materials=False)
    materials = {
        names[finish]: file.asset(place.beside(f"Materials/{model.names[finish]}.mat"))
        for finish, file in files.items()
    }
    remaps = {material: asset.place.guid for material, asset in materials.items()}
    # The model comes last, so that an open Editor finds all that it refers to.
    assets = [*([] if hdrp else shader_assets()), *textures.assets.values(), *materials.values()]
    members = [piece.name for piece in model.pieces]
    assets.append(model_asset(place, fbx_bytes(model, settings.animations), remaps, members))

    if project:
        report.files = project.install(assets, settings.overwrite, report)
    else:
        report.files = deliver({path.name: package(assets)}, path.parent, settings.overwrite)
    report.model = report.files[-1]
    if any(finish.space == "object" for finish in model.names):
        report.notes.append("Leave Batching Static off: it turns an object-space map the wrong way.")


def _visible(name: str) -> str:
    """Unity ignores a folder with such a name."""
    return f"{name}_" if name.endswith("~") or name.lower() == "cvs" else name


def _lit_materials(model: Model, textures: Textures, progress: Progress) -> dict[Finish, MaterialFile]:
    def picture(sheet: Sheet) -> Picture:
        space = next(finish.space for finish in model.names if finish.sheet == sheet)
        return png(*convert_sheet(model, sheet, ENCODINGS[space]))

    maps = {
        sheet: textures.add(
            sheet, f"{stem}_dirao", "data", partial(picture, sheet), stays_on_sheet(model, sheet)
        )
        for sheet, stem in model.sheets(progress)
    }
    return {
        finish: lit_material(
            finish, model.looks[finish.material], maps[finish.sheet] if finish.sheet else "", textures
        )
        for finish in model.names
    }


def _approximations(model: Model) -> list[str]:
    warnings = []
    for piece in model.pieces:
        for finish in piece.finishes:
            look, name = model.looks[finish.material], finish.material and finish.material.name
            if look.approximated:
                inputs = ", ".join(look.approximated)
                warnings.append(f'"{name}" is simplified: Unity cannot run the nodes behind its {inputs}.')
            if any(np.abs(each.matrix[[0, 1], [1, 0]]).max() > 1e-6 for each in look.textures):
                warnings.append(f'"{name}" turns its textures, which Unity cannot. Turn the UVs instead.')
            if len({piece.layer_of(each) for each in look.textures}) > 1:
                warnings.append(f'"{name}" has textures on several UV layers; in Unity they share one.')
            if look.vertex_tint and finish.vertex_map:
                warnings.append(f'"{name}" lost its vertex colors: Unity has one set, and the bake is in it.')
    return warnings
