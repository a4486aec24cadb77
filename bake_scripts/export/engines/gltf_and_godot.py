"""glTF, and Godot, which gets a GLB with bent normal maps beside it."""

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
from ..textures.map_conversion import convert_tile, stays_on_tile, tile_pixels
from ..textures.pixels import gray_ao_png, png, stack
from ..writers.glb import Occlusion, glb_bytes

GODOT = Encoding("tangent")


def export_glb(
    objects: Sequence[bpy.types.Object], name: str, settings: ExportSettings, path: Path, progress: Progress
) -> ExportReport:
    """glTF has a slot for AO only, so Godot gets the bent normal beside the model."""
    report = ExportReport()
    model = read_model(objects, report.warnings, textures_only=True)
    files, pictures = {}, {}
    for tile, stem in model.map_tiles(progress):
        if settings.to == "godot":
            pixels, record = convert_tile(model, tile, GODOT)
            files[f"{stem}_bent.png"] = png(stack(pixels[..., :3], 1.0), record).content
        pictures[tile] = f"{stem}_ao", gray_ao_png(tile_pixels(tile))
    if settings.to == "godot" and any(variant.channel for variant in model.names):
        report.notes.append("The maps are on UV2, so the bent normal needs a shader: see the Godot guide.")
    clamps = {tile: stays_on_tile(model, tile) for tile in pictures}

    progress(MAPS_SHARE, "Writing the model")
    occlusions = {
        material: Occlusion(*pictures[variant.map_tile], variant.channel or 0, clamps[variant.map_tile])
        for variant, material in prepare_scene(model, {}, own_materials=True).items()
        if variant.map_tile
    }
    tangents = settings.to == "godot" or any(pbr.normal.texture for pbr in model.pbr_of.values())
    report.model = (
        path if path.suffix.lower() == ".glb" and not path.is_dir() else path / name / f"{name}.glb"
    )
    files[report.model.name] = glb_bytes(occlusions, settings.animations, tangents)
    report.files = deliver(files, report.model.parent, settings.overwrite)
    return report
