"""From a job and the command line to assets."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...core.common.errors import DiraoError, SettingsError
from ...core.common.options import suggestion
from ..asset import Asset
from ..settings import BATCH_TIME_LIMIT, AssetSettings, BatchSettings
from .folders import assign_folders
from .inputs import find_models, matches
from .job_file import JobFile


def job_sources(job: JobFile) -> list[Path]:
    models = find_models(job.inputs, job.folder)
    for pattern in (pattern for override in job.overrides for pattern in override.match):
        if not any(matches(model, [pattern], job.folder) for model in models):
            hint = suggestion(Path(pattern).name, (model.name for model in models))
            raise SettingsError(f'The override for "{pattern}" matches none of the inputs.{hint}')
    sources = [model for model in models if not matches(model, job.exclude, job.folder)]
    if not sources:
        raise DiraoError("The job excludes all of its inputs.")
    return sources


def plan_assets(
    sources: list[Path],
    output: Path,
    job: JobFile,
    flags: Mapping[str, Any],
    run: BatchSettings,
    is_batch: bool,
) -> list[Asset]:
    """Flags win over overrides, later overrides over earlier ones, and those over the defaults."""
    inputs_by_folder: dict[Path, list[Path]] = {}
    for source in map(Path.resolve, sources):
        for parent in source.parents:
            inputs_by_folder.setdefault(parent, []).append(source)

    assets = []
    for source, folder in assign_folders(sources, output).items():
        values = dict(job.defaults)
        for override in job.overrides:
            if matches(source, override.match, job.folder):
                values |= override.values
        values |= flags
        objects = tuple(values.pop("objects", ()))
        if is_batch and not AssetSettings.from_mapping(values).time_limit:
            values["time_limit"] = BATCH_TIME_LIMIT
        assets.append(
            Asset(
                source,
                folder,
                AssetSettings.from_mapping(values),
                objects,
                trust_scripts=run.trust_scripts,
                force=run.force,
                thumbnail=is_batch,
                inputs_inside=tuple(inputs_by_folder.get(folder.resolve(), ())),
            )
        )
    return assets
