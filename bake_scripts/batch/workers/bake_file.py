"""What Blender does for one asset: open it, bake it, and write all its files to one folder."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...bake.pipeline import bake_maps
from ...bake.plan.object_choice import choose_objects
from ...bake.results.storing import apply_report
from ...bake.settings import BakeSettings
from ...blender.models.opening import open_model
from ...core.common.progress import Progress, portion
from ...export.report import ExportReport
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
    if needs_model or settings.export != "none":
        written = _write_models(asset, objects, staging, needs_model)
        notes, warnings = (
            list(dict.fromkeys(line for each in (report, *written) for line in getattr(each, kind)))
            for kind in ("notes", "warnings")
        )
        report = replace(report, notes=notes, warnings=warnings)
    details = report.with_paths(lambda file: Path(file.name)).to_mapping()
    return {key: details[key] for key in ("device", "notes", "warnings", "maps")} | {"references": references}


def _write_models(
    asset: Asset, objects: list[bpy.types.Object], staging: Path, needs_model: bool
) -> list[ExportReport]:
    # Most bakes never need these, and they are slow to import.
    from ...export.job import ExportSource
    from ...export.pipeline import bake_and_export
    from ...export.written_model import write_model

    path, settings, reports = asset.source, asset.settings, []
    if settings.export != "none":
        options = ExportSettings(to=settings.export, pipeline=settings.export_pipeline, name=path.stem)
        source = ExportSource(None, None if asset.is_open else path, whole=not asset.objects)
        disposable, folder = not (needs_model or asset.is_open), staging / settings.export
        bake_settings = BakeSettings.part_of(settings)
        reports.append(
            bake_and_export(objects, options, folder, bake_settings, source, disposable=disposable)
        )
    if needs_model:
        reports.append(write_model(path, staging))
    return reports
