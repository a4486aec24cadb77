"""glTF, and Godot, which gets a GLB with bent normal maps beside it."""

from ...core.maps.encoding import Encoding
from ..job import ExportJob
from ..ledger import deliver
from ..model.exported_model import MAPS_SHARE
from ..textures.map_conversion import convert_tile
from ..textures.pixels import png, stack
from ..writers.glb import GlbWriter

GODOT = Encoding("tangent")
GODOT_CHANNELS = 2


def export_glb(job: ExportJob) -> None:
    """glTF has a slot for AO only, so Godot gets the bent normal beside the model."""
    report, path, for_godot = job.report, job.path, job.settings.to == "godot"
    writer, files = GlbWriter(job, tangents=for_godot), {}
    for tile, stem in writer.model.map_tiles(job.progress) if for_godot else ():
        pixels, record = convert_tile(writer.model, tile, GODOT)
        files[f"{stem}_bent.png"] = png(stack(pixels[..., :3], 1.0), record).content
    channel = max(variant.channel or 0 for variant in writer.model.names) if for_godot else 0
    if channel >= GODOT_CHANNELS:
        report.warnings.append("Maps are beyond UV2, which only a shader can read: see the Godot guide.")
    elif channel:
        report.notes.append("The maps are on UV2, so the bent normal needs a shader: see the Godot guide.")

    job.progress(MAPS_SHARE, "Writing the model")
    is_file = path.suffix.lower() == ".glb" and not path.is_dir()
    report.model = path if is_file else path / job.name / f"{job.name}.glb"
    files[report.model.name] = writer.write()
    report.files = deliver(files, report.model, job.source.origin, job.settings.overwrite)
