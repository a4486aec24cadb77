"""What Blender does for one asset: open it, bake it, and write all its files to one folder."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..pipeline import bake_maps
from ..progress import Progress
from ..report import BakeReport
from ..scene.opening import choose_objects, open_model
from ..scene.results import apply_report
from ..scene.writing import write_model
from ..settings import BakeSettings
from .receipt import THUMBNAIL_FILE, digest
from .references import referenced_files
from .settings import AssetSettings
from .thumbnail import write_thumbnail


def bake_file(
    source: str,
    folder: str,
    values: Mapping[str, Any],
    names: Sequence[str],
    trust_scripts: bool,
    thumbnail: bool,
    is_open: bool,
    progress: Progress,
) -> dict[str, Any]:
    """The details of an Outcome, and `references`: the digest of each file that the source refers to."""
    path, staging, settings = Path(source), Path(folder), AssetSettings.from_mapping(values)
    progress(0, "Opening")
    if not is_open:
        open_model(path, trust_scripts)
    references = {str(file): digest(file) for file in referenced_files(path)}
    objects = choose_objects(names)
    bake_settings = BakeSettings.from_mapping({name: values[name] for name in BakeSettings.options()})
    report = bake_maps(objects, bake_settings, staging, progress)

    needs_model = bool(report.arrays) or any(obj.needs_copy for baked in report.maps for obj in baked.objects)
    if needs_model or settings.export != "none":
        apply_report(report, pack=False)
    if thumbnail:
        write_thumbnail(report, staging / THUMBNAIL_FILE)
    if settings.export != "none":
        from ..export import ExportSettings, export

        export(objects, ExportSettings(to=settings.export), staging / settings.export)
    if needs_model:
        write_model(path, staging)
    return _details(report) | {"references": references}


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
