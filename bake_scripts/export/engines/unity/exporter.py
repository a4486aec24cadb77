"""Gathering a model's assets for Unity."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import bpy
import numpy as np

from ....core.common.progress import Progress
from ....core.maps.encoding import Encoding
from ...ledger import deliver
from ...model.exported_model import MAPS_SHARE, ExportedModel, MapTile, MaterialVariant
from ...model.from_scene import read_model
from ...model.to_scene import prepare_scene
from ...report import ExportReport
from ...settings import ExportSettings
from ...textures.map_conversion import convert_tile, stays_on_tile
from ...textures.pixels import Picture, png
from ...writers.fbx import fbx_bytes
from .assets import ROOT, model_asset, shader_assets
from .hdrp import hdrp_materials
from .lit import lit_material
from .material_file import MaterialFile
from .project import Project, package
from .textures import Textures

PACKAGE_SUFFIX = ".unitypackage"
ENCODINGS = {space: Encoding(space, "unity") for space in ("tangent", "object")}


def export_unity(
    objects: Sequence[bpy.types.Object], name: str, settings: ExportSettings, path: Path, progress: Progress
) -> ExportReport:
    name = _visible(name)
    project = None if path.suffix.lower() == PACKAGE_SUFFIX and not path.is_dir() else Project.at(path)
    hdrp = settings.pipeline == "hdrp" or (settings.pipeline == "auto" and bool(project and project.has_hdrp))
    place = project.model_place(name) if project else ROOT.beside(f"{name}/{name}.fbx")

    notes: list[str] = []
    warnings: list[str] = []
    model = read_model(objects, warnings, settings.space, textures_only=hdrp, map_first=hdrp)
    warnings += _approximations(model)
    textures = Textures(place, warnings)
    if hdrp:
        files = hdrp_materials(model, ENCODINGS, textures, notes, progress)
    else:
        files = _lit_materials(model, textures, progress)

    progress(MAPS_SHARE, "Writing the model")
    names = prepare_scene(model, ENCODINGS, own_materials=False)
    materials = {
        names[variant]: file.asset(place.beside(f"Materials/{model.names[variant]}.mat"))
        for variant, file in files.items()
    }
    remaps = {material: asset.place.guid for material, asset in materials.items()}
    # The model comes last, so that an open Editor finds all that it refers to.
    assets = [*([] if hdrp else shader_assets()), *textures.assets.values(), *materials.values()]
    members = [item.name for item in model.objects]
    assets.append(model_asset(place, fbx_bytes(model, settings.animations), remaps, members))

    if project:
        written = project.install(assets, settings.overwrite)
    else:
        written = ExportReport(files=deliver({path.name: package(assets)}, path.parent, settings.overwrite))
    notes += written.notes
    if any(variant.space == "object" for variant in model.names):
        notes.append("Leave Batching Static off: it turns an object-space map the wrong way.")
    return ExportReport(written.files[-1], written.files, notes, warnings + written.warnings)


def _visible(name: str) -> str:
    """Unity ignores a folder with such a name."""
    return f"{name}_" if name.endswith("~") or name.lower() == "cvs" else name


def _lit_materials(
    model: ExportedModel, textures: Textures, progress: Progress
) -> dict[MaterialVariant, MaterialFile]:
    def picture(map_tile: MapTile) -> Picture:
        space = next(variant.space for variant in model.names if variant.map_tile == map_tile)
        return png(*convert_tile(model, map_tile, ENCODINGS[space]))

    maps = {
        map_tile: textures.add(
            map_tile, f"{stem}_dirao", "data", partial(picture, map_tile), stays_on_tile(model, map_tile)
        )
        for map_tile, stem in model.map_tiles(progress)
    }
    return {
        variant: lit_material(
            variant,
            model.pbr_of[variant.material],
            maps[variant.map_tile] if variant.map_tile else "",
            textures,
        )
        for variant in model.names
    }


def _approximations(model: ExportedModel) -> list[str]:
    warnings = []
    for item in model.objects:
        for variant in item.variants:
            pbr, name = model.pbr_of[variant.material], variant.material and variant.material.name
            if pbr.approximated:
                inputs = ", ".join(pbr.approximated)
                warnings.append(f'"{name}" is simplified: Unity cannot run the nodes behind its {inputs}.')
            if any(np.abs(each.matrix[[0, 1], [1, 0]]).max() > 1e-6 for each in pbr.textures):
                warnings.append(f'"{name}" turns its textures, which Unity cannot. Turn the UVs instead.')
            if len({item.layer_of(each) for each in pbr.textures}) > 1:
                warnings.append(f'"{name}" has textures on several UV layers; in Unity they share one.')
            if pbr.vertex_tint and variant.vertex_map:
                warnings.append(f'"{name}" lost its vertex colors: Unity has one set, and the bake is in it.')
    return warnings
