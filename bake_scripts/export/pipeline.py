"""Exporting, from the open file to the engine's files."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ..background.scene_transfer import start_on_scene
from ..background.worker import Worker
from ..bake.pipeline import bake, bake_maps
from ..bake.plan.high_low_pairs import find_pairs, with_partners, without_sources
from ..bake.report import BakeReport
from ..bake.results.storing import apply_report, is_stale
from ..bake.settings import BakeSettings
from ..blender.data.image_files import saved_path
from ..blender.data.scratch import Scratch
from ..blender.data.stored_maps import stored_maps
from ..blender.scene.snapshot import take_snapshots
from ..blender.scene.targets import make_target
from ..core.common.errors import DiraoError, SettingsError
from ..core.common.ownership import Origin
from ..core.common.progress import Progress, portion, silent
from ..core.common.safe_files import require_writable, safe_name
from ..core.common.wording import quoted
from .engines.gltf_and_godot import export_glb
from .engines.unity.exporter import PACKAGE_SUFFIX, export_unity
from .engines.unreal import export_unreal
from .job import ExportJob, ExportSource
from .model.members import with_detail_levels
from .report import ExportReport
from .settings import ExportSettings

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
    objects, settings = list(objects), settings or ExportSettings()
    path = check_export(objects, settings, Path(path))
    return bake_and_export(objects, settings, path, bake_settings or BakeSettings(), open_file(), progress)


def check_export(objects: Sequence[bpy.types.Object], settings: ExportSettings, path: Path) -> Path:
    """The absolute path, once it is known that the export can go there and that no map is out of date."""
    if not objects:
        raise DiraoError("There is nothing to export. Choose a mesh.")
    path, suffix = path.expanduser().resolve(), path.suffix.lower()
    single = SINGLE_FILES.get(settings.to)
    if suffix in (*SINGLE_FILES.values(), ".gltf", ".fbx") and suffix != single and not path.is_dir():
        wanted = f"a folder or a {single} file" if single else "a folder"
        raise SettingsError(f'Cannot export "{path.name}" for {settings.to}: name {wanted}.')
    require_writable(path.parent if suffix == single else path)
    # Baking again unasked could replace a retouched map, or one from a sculpt that is gone.
    if not settings.outdated_maps and (
        stale := [obj.name for obj in with_detail_levels(objects) if is_stale(obj)]
    ):
        raise DiraoError(
            f"Nothing was exported: {quoted(stale)} changed after the bake, so the map may not fit. "
            "Bake again, or turn on outdated maps."
        )
    return path


def open_file() -> ExportSource:
    """For some objects of a file that the artist has open."""
    return ExportSource(Origin(saved_path()))


def bake_and_export(
    objects: Sequence[bpy.types.Object],
    settings: ExportSettings,
    path: Path,
    bake_settings: BakeSettings,
    source: ExportSource,
    progress: Progress = silent,
    *,
    rebake: bool = False,
    disposable: bool = False,
    baker: Callable[..., BakeReport] = bake,
) -> ExportReport:
    """Bake the objects that have no map, and export them with their levels of detail.

    Exporting rebuilds the open file, so unless that is `disposable` it works on a copy in another Blender.
    """
    # A worker could not import a caller's own subclass of the settings.
    settings = replace(ExportSettings.part_of(settings), name=model_name(objects, settings))
    pairs = find_pairs(objects, bake_settings)
    objects = objects if bake_settings.pairing == "selection" else with_detail_levels(objects)
    report = ExportReport()
    if missing := to_bake(objects, bake_settings, rebake):
        baked = baker(missing, bake_settings, progress=portion(progress, 0, BAKE_SHARE))
        report = ExportReport(baked=True, notes=[*baked.notes], warnings=[*baked.warnings])
        progress = portion(progress, BAKE_SHARE, 1)
    drawn = without_sources(objects, pairs)
    sculpts = [obj for obj in with_partners(drawn, pairs) if obj not in drawn]
    if source.origin:
        others = [obj.name for obj in set(bpy.context.scene.objects) - {*drawn, *sculpts}]
        source = source._replace(
            origin=replace(
                source.origin, objects=[obj.name for obj in drawn], others=others, whole=source.whole
            )
        )
    arguments: dict[str, Any] = {"drawn": len(drawn), "source": source, "settings": settings, "path": path}
    if disposable:
        written = write_export([*drawn, *sculpts], **arguments, progress=progress)
    else:
        with Worker() as worker:
            start_on_scene(worker, write_export, [*drawn, *sculpts], **arguments)
            written = worker.wait(progress)
    notes, warnings = (
        list(dict.fromkeys(lines))
        for lines in (report.notes + written.notes, report.warnings + written.warnings)
    )
    return replace(written, baked=report.baked, notes=notes, warnings=warnings)


def write_export(
    objects: Sequence[bpy.types.Object],
    drawn: int,
    source: ExportSource,
    settings: ExportSettings,
    path: Path,
    progress: Progress,
) -> ExportReport:
    """The first `drawn` objects leave; the rest are their sculpts and cages."""
    progress(0, "Reading the model")
    job = ExportJob(
        objects[:drawn], objects[drawn:], source, settings, safe_name(settings.name), path, progress
    )
    EXPORTERS[settings.to](job)
    return job.report


def export_for_panel(
    objects: Sequence[bpy.types.Object], folder: Path, progress: Progress, **arguments: Any
) -> tuple[list[BakeReport], ExportReport | str]:
    """Returns the bake beside the export or its error, so that a failed export does not lose the maps."""
    bakes: list[BakeReport] = []

    def keep_bake(objects: list[bpy.types.Object], settings: BakeSettings, progress: Progress) -> BakeReport:
        bakes.append(apply_report(bake_maps(objects, settings, folder, progress), pack=False))
        return replace(bakes[0], notes=[], warnings=[])  # the panel shows them with the bake

    try:
        return bakes, bake_and_export(
            objects, **arguments, progress=progress, disposable=True, baker=keep_bake
        )
    except DiraoError as error:
        if not bakes:
            raise
        return bakes, str(error)


def to_bake(
    objects: Sequence[bpy.types.Object], settings: BakeSettings, rebake: bool = False
) -> list[bpy.types.Object]:
    """What a bake must be given before the objects can be exported; empty if they need none."""
    missing = [obj for obj in objects if rebake or not stored_maps(obj)]
    if not missing:
        return []
    receivers = without_sources(objects, find_pairs(objects, settings))
    with Scratch() as scratch:
        snapshots = take_snapshots([obj for obj in missing if obj in receivers], scratch)
        targets = [make_target(obj, snapshot, scratch) for obj, snapshot in snapshots.items()]
        missing = [target.obj for target in targets if target and target.areas.any()]
    return list(objects) if missing and settings.pairing == "selection" else missing


def model_name(objects: Sequence[bpy.types.Object], settings: ExportSettings) -> str:
    """One object's own name, or that of the rig or empty which holds several, or else the file's."""
    roots = {_root(obj) for obj in objects}
    if len(objects) == 1 or (len(roots) == 1 and not bpy.data.filepath):
        return settings.name or (objects[0] if len(objects) == 1 else roots.pop()).name
    return settings.name or Path(bpy.data.filepath).stem or min(obj.name for obj in objects)


def _root(obj: bpy.types.Object) -> bpy.types.Object:
    return _root(obj.parent) if obj.parent else obj
