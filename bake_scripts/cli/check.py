"""`dirao check`: what a bake would do, and what is wrong with the input."""

import argparse
import dataclasses
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..bake.settings import BakeSettings
from ..batch.jobs.inputs import find_models
from ..core.common.errors import DiraoError, SettingsError
from .flags import add_flags, add_object_flag, add_trust_flag, given_options
from .progress_bar import printable, say

if TYPE_CHECKING:
    from ..bake.check import Findings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="Models, folders or patterns. Inside Blender, none means the open file",
    )
    add_object_flag(parser, "Check")
    parser.add_argument("--json", action="store_true", help="Print the findings as JSON, and nothing else")
    add_trust_flag(parser)
    add_flags(parser, BakeSettings)


def run(arguments: argparse.Namespace) -> int:
    settings = BakeSettings.from_mapping(given_options(arguments, BakeSettings))
    if not arguments.inputs and "bpy" not in sys.modules:
        raise SettingsError("Give a model, a folder or a pattern.")
    paths: list[Path | None] = [*find_models(arguments.inputs, Path())] or [None]
    results = []
    for path in paths:
        source = str(path or "the open file")
        try:
            findings = _check_file(path, arguments, settings)
        except DiraoError as error:
            say(f"dirao: {source}: {error}")
            results.append({"source": source, "error": str(error)})
            continue
        results.append({"source": source, "error": "", **dataclasses.asdict(findings)})
        if not arguments.json:
            _print(source, findings)
    if arguments.json:
        print(json.dumps({"assets": results}, indent=1))
    return int(any(result["error"] for result in results))


def _check_file(path: Path | None, arguments: argparse.Namespace, settings: BakeSettings) -> "Findings":
    from ..bake.check import check
    from ..bake.plan.object_choice import choose_objects
    from ..blender.models.opening import open_model

    if path:
        open_model(path, arguments.trust_scripts)
    return check(choose_objects(arguments.objects), settings)


def _print(source: str, findings: "Findings") -> None:
    print(printable(f"{source}: {findings.headline}"))
    for kind, lines in (("map", findings.maps), ("note", findings.notes), ("warning", findings.warnings)):
        for line in lines:
            print(printable(f"  {kind}: {line}"))
