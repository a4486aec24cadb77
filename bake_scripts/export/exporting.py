"""Exporting, from the open file to the engine's files."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import bpy

from ..background.handover import Handover, hand_over, taken_over
from ..background.worker import Worker
from ..baking import bake
from ..errors import DiraoError, SettingsError
from ..files import require_writable, safe_name
from ..progress import Progress, portion, silent
from ..scene.pairs import find_pairs, without_sources
from ..scene.results import is_stale
from ..scene.scratch import Scratch
from ..scene.snapshot import take_snapshots
from ..scene.stored import stored_maps
from ..settings import BakeSettings
from ..wording import quoted
from .delivery import ExportReport
from .engines import export_glb, export_unreal
from .settings import ExportSettings
from .unity.exporting import PACKAGE_SUFFIX, export_unity

BAKE_SHARE = 0.7
EXPORTERS = {"unity": export_unity, "godot": export_glb, "unreal": export_unreal, "gltf": export_glb}
SINGLE_FILES = {"unity": PACKAGE_SUFFIX, "gltf": ".glb"}
"""A path with this suffix is the one file to write; any other path is a folder."""


def export(
    objects: Iterable[bpy.types.Object],
    settings: ExportSettings | None,
    path: Path | str,
    bake_settings: BakeSettings | None = None,
    progress: Progress = silent,
) -> ExportReport:
    """Write the objects for an engine. Those with no map are baked first; nothing else changes."""
    objects, settings, bake_settings = (
        list(objects),
        settings or ExportSettings(),
        bake_settings or BakeSettings(),
    )
    path = check_destination(objects, settings, Path(path))
    require_current_maps(objects, settings)
    report = ExportReport()
    progress = bake_first(to_bake(objects, bake_settings), bake_settings, report, progress)
    export_in_worker(objects, settings, path, report, progress)
    return report


def export_in_worker(
    objects: Sequence[bpy.types.Object],
    settings: ExportSettings,
    path: Path,
    report: ExportReport,
    progress: Progress,
) -> None:
    with Worker() as worker:
        worker.start(export_copy, **export_request(objects, settings, path, worker.folder))
        exported = ExportReport.from_mapping(worker.wait(progress))
    report.model, report.files = exported.model, exported.files
    report.notes += exported.notes
    report.warnings += exported.warnings


def check_destination(objects: Sequence[bpy.types.Object], settings: ExportSettings, path: Path) -> Path:
    """The absolute path, once it is known that the export can go there."""
    if not objects:
        raise DiraoError("There is nothing to export. Choose a mesh.")
    path, suffix = path.expanduser().resolve(), path.suffix.lower()
    single = SINGLE_FILES.get(settings.to)
    if suffix in (*SINGLE_FILES.values(), ".gltf", ".fbx") and suffix != single and not path.is_dir():
        wanted = f"a folder or a {single} file" if single else "a folder"
        raise SettingsError(f'Cannot export "{path.name}" for {settings.to}: name {wanted}.')
    require_writable(path.parent if suffix == single else path)
    return path


def require_current_maps(objects: Sequence[bpy.types.Object], settings: ExportSettings) -> None:
    """Baking again unasked could replace a retouched map, or one from a sculpt that is gone."""
    if not settings.outdated_maps and (stale := [obj.name for obj in objects if is_stale(obj)]):
        raise DiraoError(
            f"Nothing was exported: {quoted(stale)} changed after the bake, so the map may not fit. "
            "Bake again, or turn on outdated maps."
        )


def to_bake(
    objects: Sequence[bpy.types.Object], settings: BakeSettings, again: bool = False
) -> list[bpy.types.Object]:
    """What a bake must be given before the objects can be exported; empty if they need none."""
    missing = [obj for obj in objects if again or not stored_maps(obj)]
    if not missing:
        return []
    receivers = without_sources(objects, find_pairs(objects, settings))
    with Scratch() as scratch:
        snapshots = take_snapshots([obj for obj in missing if obj in receivers], scratch)
        missing = [obj for obj, snapshot in snapshots.items() if snapshot.shown]
    return list(objects) if missing and settings.pairing == "selection" else missing


def bake_first(
    objects: Sequence[bpy.types.Object],
    settings: BakeSettings,
    report: ExportReport,
    progress: Progress,
) -> Progress:
    """Bake the objects, if any, and return the progress for what follows."""
    if not objects:
        return progress
    baked = bake(objects, settings, progress=portion(progress, 0, BAKE_SHARE))
    report.notes += baked.notes
    report.warnings += baked.warnings
    return portion(progress, BAKE_SHARE, 1)


def model_name(objects: Sequence[bpy.types.Object], settings: ExportSettings) -> str:
    """One object's own name, or that of the rig or empty which holds several, or else the file's."""
    roots = {_root(obj) for obj in objects}
    if len(objects) == 1 or (len(roots) == 1 and not bpy.data.filepath):
        return settings.name or (objects[0] if len(objects) == 1 else roots.pop()).name
    return settings.name or Path(bpy.data.filepath).stem or min(obj.name for obj in objects)


def _root(obj: bpy.types.Object) -> bpy.types.Object:
    return _root(obj.parent) if obj.parent else obj


def export_request(
    objects: Sequence[bpy.types.Object], settings: ExportSettings, path: Path, folder: Path
) -> dict[str, Any]:
    """The arguments of `export_copy`, for a worker whose folder is `folder`."""
    named = {**settings.to_mapping(), "name": model_name(objects, settings)}
    return {"handover": hand_over(objects, folder), "settings": named, "path": str(path)}


def export_copy(
    handover: Handover, settings: dict[str, Any], path: str, progress: Progress
) -> dict[str, Any]:
    report = ExportReport()
    with taken_over(handover) as objects:
        export_and_discard(objects, ExportSettings.from_mapping(settings), Path(path), report, progress)
    return report.to_mapping()


def export_and_discard(
    objects: Sequence[bpy.types.Object],
    settings: ExportSettings,
    path: Path,
    report: ExportReport,
    progress: Progress = silent,
) -> None:
    """Export the objects that have maps. This rebuilds the open file, which must not be saved afterwards."""
    name, objects = safe_name(model_name(objects, settings)), [obj for obj in objects if stored_maps(obj)]
    progress(0, "Reading the model")
    EXPORTERS[settings.to](objects, name, settings, path, report, progress)
    report.warnings[:] = dict.fromkeys(report.warnings)
