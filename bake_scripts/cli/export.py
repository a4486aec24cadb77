"""`dirao export`: write a model, its maps and its materials for a game engine."""

import argparse
import dataclasses
import json
import sys
from pathlib import Path

from ..bake.settings import BakeSettings
from ..core.common.errors import SettingsError
from ..core.common.ownership import Origin
from ..export.settings import ExportSettings
from .flags import add_flags, add_maps_flag, add_object_flag, add_trust_flag, given_options
from .progress_bar import printable, progress_bar, say_remarks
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

    from ..bake.plan.object_choice import choose_objects
    from ..batch.baked_model import open_baked
    from ..batch.receipt import sha256_of
    from ..export.job import ExportSource
    from ..export.pipeline import bake_and_export, check_export, open_file

    opened = arguments.input and open_baked(arguments.input, arguments.maps, arguments.trust_scripts)
    objects, whole = choose_objects(arguments.objects), not arguments.objects
    source = open_file()._replace(whole=whole)
    if opened:
        source = ExportSource(
            Origin(arguments.input, content=sha256_of(arguments.input)), opened.absolute(), whole
        )
    if arguments.input and not settings.name and len(arguments.objects) != 1:
        settings = dataclasses.replace(settings, name=arguments.input.stem)
    if arguments.relief or arguments.rebake:  # either replaces the maps, so their age does not matter
        settings = dataclasses.replace(settings, outdated_maps=True)
    path = check_export(objects, settings, arguments.output)
    if arguments.relief:
        bake_relief(arguments, objects=objects)
    # A file that was open before we came may be saved after us.
    rebake, disposable = arguments.rebake and not arguments.relief, bool(arguments.input)
    with progress_bar() as progress:
        report = bake_and_export(
            objects, settings, path, bake_settings, source, progress, rebake=rebake, disposable=disposable
        )
    if given and not (report.baked or arguments.relief):
        unused = "The stored bake was used, so the bake's options did nothing. --rebake applies them."
        report = dataclasses.replace(report, notes=[unused, *report.notes])

    if arguments.json:
        print(json.dumps(report.to_mapping(), indent=1))
        return 0
    say_remarks("dirao: ", report.notes, report.warnings)
    print(printable(f"Exported {report.model}"))
    return 0
