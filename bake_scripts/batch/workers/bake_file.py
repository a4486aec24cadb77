"""What Blender does for one asset: open it, bake it, and write all its files to one folder."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...bake.pipeline import bake_maps
from ...bake.plan.object_choice import choose_objects
from ...bake.results.storing import apply_report
from ...blender.models.opening import open_model
from ...blender.models.writing import write_model
from ...core.common.progress import Progress, portion
from ...export.settings import ExportSettings
from ..asset import DRAWING, Asset
from ..receipt import THUMBNAIL_FILE, sha256_of
from ..referenced_files import referenced_files
from ..reports.thumbnail import write_thumbnail

BAKE_SHARE = 0.95


def bake_file(asset: Asset, staging: Path, progress: Progress, draw: bool = False) -> dict[str, Any]:
    """The details of an Outcome, and `references`: the digest of each file that the source refers to."""
    path, settings = asset.source, asset.settings
    progress(0, "Opening")
    if not asset.is_open:
        open_model(path, asset.trust_scripts)
    objects = choose_objects(asset.objects)
    references = {str(file): sha256_of(file) for file in referenced_files(path)}
    report = bake_maps(objects, settings, staging, portion(progress, 0, BAKE_SHARE))

    needs_model = bool(report.arrays) or any(obj.needs_copy for baked in report.maps for obj in baked.objects)
    if needs_model or asset.thumbnail or settings.export != "none":
        apply_report(report, pack=False)
    if asset.thumbnail:
        progress(BAKE_SHARE, DRAWING)
        write_thumbnail(staging / THUMBNAIL_FILE, objects, report, draw)
    progress(BAKE_SHARE, "Writing")
    if settings.export != "none":
        from ...export.pipeline import bake_and_export  # most bakes never need it, and it is slow to import

        options = ExportSettings(to=settings.export, pipeline=settings.export_pipeline, name=path.stem)
        disposable = not (needs_model or asset.is_open)
        exported = bake_and_export(objects, options, staging / settings.export, None, disposable=disposable)
        warnings = list(dict.fromkeys(report.warnings + exported.warnings))
        report = replace(report, notes=report.notes + exported.notes, warnings=warnings)
    if needs_model:
        write_model(path, staging)
    details = report.with_paths(lambda file: Path(file.name)).to_mapping()
    return {key: details[key] for key in ("device", "notes", "warnings", "maps")} | {"references": references}
