"""Unreal: an FBX, with bent normal and AO maps beside it."""

from ...core.common.safe_files import UniqueNames
from ...core.common.wording import quoted
from ...core.maps.encoding import Encoding
from ..editors.side_files import SideFiles
from ..job import ExportJob
from ..ledger import deliver
from ..model.exported_model import MAPS_SHARE, ExportedModel
from ..model.from_scene import ModelRules
from ..textures.map_conversion import convert_tile
from ..textures.pixels import occlusion_pixels, png, stack
from ..writers.fbx import FbxWriter

UNREAL = Encoding("tangent", flip_green=True)


def export_unreal(job: ExportJob) -> None:
    report, textures = job.report, SideFiles(job.name, job.report.warnings)
    writer = FbxWriter(job, ModelRules(), {"tangent": UNREAL}, textures)
    files = _own_occlusion(writer.model, report.notes)
    for tile, stem in writer.model.map_tiles(job.progress):
        pixels, record = convert_tile(writer.model, tile, UNREAL)
        files[f"{stem}_bent.png"] = png(stack(pixels[..., :3], 1.0), record).content
        files[f"{stem}_ao.png"] = png(stack(pixels[..., 3:].repeat(3, axis=2), 1.0)).content
    report.notes.append("Import the FBX with its normals and tangents: the bent normals depend on them.")
    for channel in sorted({variant.channel for variant in writer.model.names if variant.channel}):
        names = [name for variant, name in writer.model.names.items() if variant.channel == channel]
        report.notes.append(f"The maps of {quoted(names)} are on UV channel {channel}.")
    for variant, name in writer.model.names.items():
        if any(each.matrix[[0, 1, 0, 1], [1, 0, 3, 3]].round(6).any() for each in variant.pbr.textures):
            report.warnings.append(
                f'"{name}" turns or moves its textures. Set that in Unreal, which imports only the tiling.'
            )

    job.progress(MAPS_SHARE, "Writing the model")
    report.model = job.path / job.name / f"{job.name}.fbx"
    files |= {**textures.files, report.model.name: writer.write().content}
    report.files = deliver(files, report.model, job.source.origin, job.settings.overwrite)


def _own_occlusion(model: ExportedModel, notes: list[str]) -> dict[str, bytes]:
    """FBX has no slot for the artist's occlusion textures."""
    files, names = {}, UniqueNames()
    variants = {(each.material, each.texture_tile): each for each in model.names if each.material}
    for (material, tile), variant in variants.items():
        if (pixels := occlusion_pixels(variant.pbr.occlusion, tile)) is not None:
            files[f"{names.claim(material.name)}_occlusion.png"] = png(pixels).content
    if files:
        notes.append(
            f"The model's own occlusion is in {quoted(list(files))}. Take the Min of it and the AO map."
        )
    return files
