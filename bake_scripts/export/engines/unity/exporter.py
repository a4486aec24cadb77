"""Gathering a model's assets for Unity."""

from functools import partial

from ....core.common.progress import Progress
from ....core.maps.encoding import Encoding
from ...job import ExportJob
from ...ledger import deliver
from ...model.exported_model import MAPS_SHARE, ExportedModel, MapTile, MaterialVariant
from ...model.from_scene import ModelRules
from ...textures.map_conversion import convert_tile, stays_on_tile
from ...textures.pixels import Picture, png
from ...writers.fbx import FbxWriter
from .assets import ROOT, model_asset, shader_assets
from .hdrp import hdrp_materials
from .lit import lit_material
from .material_file import MaterialFile
from .project import Project, package
from .textures import Textures

PACKAGE_SUFFIX = ".unitypackage"
ENCODINGS = {space: Encoding(space, "unity") for space in ("tangent", "object")}


def export_unity(job: ExportJob) -> None:
    name, settings, path, report = _visible(job.name), job.settings, job.path, job.report
    project = None if path.suffix.lower() == PACKAGE_SUFFIX and not path.is_dir() else Project.at(path)
    hdrp = settings.pipeline == "hdrp" or (settings.pipeline == "auto" and bool(project and project.has_hdrp))
    place = project.model_place(name) if project else ROOT.beside(f"{name}/{name}.fbx")

    rules = ModelRules(settings.space, textures_only=hdrp, map_first=hdrp, spare_lightmap=True)
    writer = FbxWriter(job, rules, ENCODINGS, textures=None)
    model, textures = writer.model, Textures(place, report.warnings)
    if hdrp:
        files = hdrp_materials(model, ENCODINGS, textures, report.notes, job.progress)
    else:
        files = _lit_materials(model, textures, job.progress)
    for material in {
        each.material.name
        for each in model.names
        if each.material and each.pbr.vertex_tint and each.vertex_map
    }:
        report.warnings.append(
            f'"{material}" lost its vertex colors: Unity has one set, and the bake is in it.'
        )

    job.progress(MAPS_SHARE, "Writing the model")
    fbx = writer.write()
    materials = {
        variant: file.asset(place.beside(f"Materials/{model.names[variant]}.mat"))
        for variant, file in files.items()
    }
    remaps = {
        name: materials[variant].place.guid for variant, names in fbx.materials.items() for name in names
    }
    # The model comes last, so that an open Editor finds all that it refers to.
    assets = [*([] if hdrp else shader_assets()), *textures.assets.values(), *materials.values()]
    assets.append(model_asset(place, fbx.content, remaps))

    if project:
        project.install(assets, job.source.origin, settings.overwrite, report)
    else:
        report.files = deliver({path.name: package(assets)}, path, job.source.origin, settings.overwrite)
    report.model = report.files[-1]
    if any(variant.space == "object" for variant in model.names):
        report.notes.append("Leave Batching Static off: it turns an object-space map the wrong way.")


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
        variant: lit_material(variant, maps[variant.map_tile] if variant.map_tile else "", textures)
        for variant in model.names
    }
