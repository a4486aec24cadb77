"""`dirao bake`: one model, the open file, or a whole library."""

import argparse
import dataclasses
import json
import sys
import time
from pathlib import Path

from ..batch.asset import BAKED, Asset, Outcome
from ..batch.jobs.asset_list import job_sources, plan_assets
from ..batch.jobs.inputs import find_models
from ..batch.jobs.job_file import JOB_SUFFIX, JobFile, load_job
from ..batch.reports.summary import PAGE_FILE, summarise, write_reports
from ..batch.settings import AssetSettings, BatchSettings
from ..batch.workers.scheduler import run_assets, run_here
from ..core.common.errors import SettingsError
from ..core.common.safe_files import plain_path, require_writable
from ..core.common.wording import describe_counts, describe_map, describe_seconds
from .flags import add_flags, add_object_flag, given_options
from .progress_bar import printable, progress_bar, say, say_remarks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="Models, folders, patterns or a .toml job file. Inside Blender, none means the open file",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="Each input gets a folder in it")
    add_object_flag(parser, "Bake")
    parser.add_argument("--json", action="store_true", help="Print the report as JSON, and nothing else")
    add_flags(parser, AssetSettings)
    add_flags(parser, BatchSettings)


def run(arguments: argparse.Namespace) -> int:
    start = time.monotonic()
    settings = BatchSettings.from_mapping(given_options(arguments, BatchSettings))
    assets, is_batch = _plan(arguments, settings)
    output = assets[0].folder.parent
    outcomes: list[Outcome] = []

    def ended(outcome: Outcome) -> None:
        outcomes.append(outcome)
        _announce(outcome, is_batch)

    try:
        with progress_bar() as progress:
            if _needs_no_worker(assets, settings):
                ended(run_here(assets[0], progress))
            else:
                run_assets(assets, settings, progress, ended)
    finally:
        summary = summarise(outcomes, assets, time.monotonic() - start)
        if is_batch and outcomes:
            write_reports(summary, output)

    if arguments.json:
        print(json.dumps(summary, indent=1))
    elif is_batch:
        print(f"{describe_counts(summary['counts'])} in {describe_seconds(summary['seconds'])}.")
        print(_shown(output / PAGE_FILE))
    else:
        _list_files(outcomes[0])
    return int(any(outcome.error for outcome in outcomes))


def _plan(arguments: argparse.Namespace, settings: BatchSettings) -> tuple[list[Asset], bool]:
    flags = given_options(arguments, AssetSettings)
    AssetSettings.from_mapping(flags)
    if arguments.objects:
        flags["objects"] = arguments.objects
    job_files = [text for text in arguments.inputs if text.lower().endswith(JOB_SUFFIX)]
    named = [text for text in arguments.inputs if text not in job_files]
    if len(job_files) > 1:
        raise SettingsError("Give one job file at a time.")
    job = load_job(Path(job_files[0])) if job_files else JobFile()
    if not (output := arguments.output or job.output):
        raise SettingsError("Say where the maps go, with -o DIR.")

    is_open = not named and not job.inputs
    sources = [_open_file()] if is_open else find_models(named, Path()) if named else job_sources(job)
    is_batch = not is_open and (len(named) != 1 or sources[0].resolve() != Path(named[0]).resolve())
    if is_open and (settings.scheduler or flags.get("time_limit")):
        raise SettingsError("A farm and a time limit need the file as an INPUT.")
    require_writable(output)
    assets = plan_assets(sources, plain_path(output), job, flags, settings, is_batch)
    return [dataclasses.replace(asset, is_open=is_open) for asset in assets], is_batch


def _open_file() -> Path:
    if "bpy" not in sys.modules:
        raise SettingsError("Give a model, a folder, a pattern or a job file with inputs.")
    return Path(sys.modules["bpy"].data.filepath or "untitled.blend").absolute()


def _needs_no_worker(assets: list[Asset], settings: BatchSettings) -> bool:
    """Inside Blender, a second one for a single model would only double the start-up."""
    alone = len(assets) == 1 and not assets[0].settings.time_limit and not settings.scheduler
    return assets[0].is_open or (alone and "bpy" in sys.modules)


def _announce(outcome: Outcome, is_batch: bool) -> None:
    name = _shown(Path(outcome.source)) if is_batch else Path(outcome.source).name
    if outcome.error:
        say(f"dirao: {name}: {outcome.error}")
    elif outcome.status == BAKED:
        say(f"{name}: baked in {describe_seconds(outcome.seconds)} on {outcome.device}")
    elif is_batch:
        return
    else:
        say(f"{name}: up to date; --force bakes it again")
    say_remarks("  ", [] if is_batch else outcome.notes, outcome.warnings)


def _list_files(outcome: Outcome) -> None:
    remarks = {baked["path"]: f"  ({describe_map(baked)})" for baked in outcome.maps}
    for name in dict.fromkeys(name.partition("/")[0] for name in outcome.files):  # an export is one folder
        print(_shown(Path(outcome.folder, name)) + printable(remarks.get(name, "")))


def _shown(path: Path) -> str:
    return printable(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
