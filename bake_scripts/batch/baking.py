"""What Blender does for one asset: open it, bake it, and write all its files to one folder."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import bpy

from ..export.settings import ExportSettings
from ..pipeline import bake_maps
from ..progress import Progress, portion, silent
from ..report import BakeReport
from ..scene.opening import choose_objects, open_model
from ..scene.results import apply_report
from ..scene.writing import write_model
from ..settings import BakeSettings
from .asset import DRAWING
from .receipt import THUMBNAIL_FILE, digest
from .references import referenced_files
from .settings import AssetSettings
from .thumbnail import write_thumbnail

BAKE_SHARE = 0.95


def bake_file(
    source: str,
    folder: str,
    values: Mapping[str, Any],
    names: Sequence[str],
    trust_scripts: bool,
    thumbnail: bool,
    is_open: bool,
    progress: Progress,
    draw: bool = False,
) -> dict[str, Any]:
    """The details of an Outcome, and `references`: the digest of each file that the source refers to."""
    path, staging, settings = Path(source), Path(folder), AssetSettings.from_mapping(values)
    progress(0, "Opening")
    if not is_open:
        open_model(path, trust_scripts)
    objects = choose_objects(names)
    references = {str(file): digest(file) for file in referenced_files(path)}
    bake_settings = BakeSettings.from_mapping({name: values[name] for name in BakeSettings.options()})
    report = bake_maps(objects, bake_settings, staging, portion(progress, 0, BAKE_SHARE))

    needs_model = bool(report.arrays) or any(obj.needs_copy for baked in report.maps for obj in baked.objects)
    if needs_model or thumbnail or settings.export != "none":
        apply_report(report, pack=False)
    if thumbnail:
        progress(BAKE_SHARE, DRAWING)
        write_thumbnail(staging / THUMBNAIL_FILE, objects, report, draw)
    progress(BAKE_SHARE, "Writing")
    if settings.export != "none":
        _export(objects, settings, path.stem, staging, report, keep_scene=needs_model or is_open)
    if needs_model:
        write_model(path, staging)
    return _details(report) | {"references": references}


def _export(
    objects: Sequence[bpy.types.Object],
    settings: AssetSettings,
    name: str,
    staging: Path,
    report: BakeReport,
    keep_scene: bool,
) -> None:
    from ..export.delivery import ExportReport
    from ..export.exporting import export_and_discard, export_in_worker

    options = ExportSettings(to=settings.export, pipeline=settings.export_pipeline, name=name)
    exported = ExportReport(notes=report.notes, warnings=report.warnings)
    export = export_in_worker if keep_scene else export_and_discard
    export(objects, options, staging / settings.export, exported, silent)


def _details(report: BakeReport) -> dict[str, Any]:
    maps = [
        dataclasses.replace(
            baked,
            path=baked.path and Path(baked.path.name),
            passes={name: Path(path.name) for name, path in baked.passes.items()},
        )
        for baked in report.maps
    ]
    values = dataclasses.replace(report, maps=maps).to_mapping()
    return {key: values[key] for key in ("device", "notes", "warnings", "maps")}
