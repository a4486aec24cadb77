"""`dirao export`: write a model, its maps and its materials for a game engine."""

import argparse
import dataclasses
import json
import sys
from pathlib import Path

from ..errors import SettingsError
from ..export.settings import ExportSettings
from ..settings import BakeSettings
from .flags import add_flags, add_maps_flag, add_object_flag, add_trust_flag, given_options
from .progress_bar import printable, progress_bar, say
from .relief import add_relief_flags, bake_relief

ENCODING_OPTIONS = ("space", "axes", "flip_green", "format", "keep_passes")
"""The engine decides these."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        nargs="?",
        type=Path,
        metavar="INPUT",
        help="A model. Inside Blender, none means the open file",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="PATH",
        help="A Unity project or a folder in one, any other folder, a .unitypackage, or for glTF a .glb",
    )
    add_object_flag(parser, "Export")
    add_maps_flag(parser)
    parser.add_argument("--rebake", action="store_true", help="Bake even the objects that have a map")
    parser.add_argument("--json", action="store_true", help="Print the report as JSON, and nothing else")
    add_trust_flag(parser)
    add_flags(parser, ExportSettings)
    add_flags(parser, BakeSettings, skip=ENCODING_OPTIONS)
    add_relief_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    settings = ExportSettings.from_mapping(given_options(arguments, ExportSettings))
    given = {k: v for k, v in given_options(arguments, BakeSettings).items() if k not in ENCODING_OPTIONS}
    bake_settings = BakeSettings.from_mapping(given)
    if not arguments.input and (arguments.maps or "bpy" not in sys.modules):
        raise SettingsError("Give a model to export.")

    from ..batch.reopening import open_baked
    from ..export.delivery import ExportReport
    from ..export.exporting import (
        bake_first,
        check_destination,
        export_and_discard,
        export_in_worker,
        require_current_maps,
        to_bake,
    )
    from ..scene.opening import choose_objects, open_model

    if arguments.maps:
        open_baked(arguments.input, arguments.maps, arguments.trust_scripts)
    elif arguments.input:
        open_model(arguments.input, arguments.trust_scripts)
    objects, report = choose_objects(arguments.objects), ExportReport()
    if arguments.input and not settings.name and len(arguments.objects) != 1:
        settings = dataclasses.replace(settings, name=arguments.input.stem)
    path = check_destination(objects, settings, arguments.output)
    if arguments.relief:
        bake_relief(arguments, objects=objects)
    elif not arguments.rebake:
        require_current_maps(objects, settings)
    missing = to_bake(objects, bake_settings, arguments.rebake and not arguments.relief)
    if given and not (missing or arguments.relief):
        report.notes.append(
            "The stored bake was used, so the bake's options did nothing. --rebake applies them."
        )
    with progress_bar() as progress:
        progress = bake_first(missing, bake_settings, report, progress)
        # A file that was open before we came may be saved after us.
        export = export_and_discard if arguments.input else export_in_worker
        export(objects, settings, path, report, progress)

    if arguments.json:
        print(json.dumps(report.to_mapping(), indent=1))
        return 0
    for kind, lines in (("note", report.notes), ("warning", report.warnings)):
        for line in lines:
            say(f"dirao: {kind}: {line}")
    print(printable(f"Exported {report.model}"))
    return 0
