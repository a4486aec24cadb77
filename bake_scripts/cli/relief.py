"""`dirao relief`, and the --relief flag of the commands that show or export a model."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..relief.settings import ReliefSettings, ReliefShape
from .flags import add_flags, given_options
from .progress_bar import printable, progress_bar, say_remarks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "relief", type=Path, metavar="HEIGHT_MAP", help="A gray image: 8-bit, 16-bit or float"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MAP", help=".png, .tga or .exr")
    add_flags(parser, ReliefSettings)


def run(arguments: argparse.Namespace) -> int:
    bake_relief(arguments, arguments.output)
    print(printable(str(arguments.output)))
    return 0


def add_relief_flags(parser: argparse.ArgumentParser) -> None:
    group: Any = parser.add_argument_group("Relief")
    group.add_argument("--relief", type=Path, metavar="HEIGHT_MAP", help="Use this relief instead of a bake")
    add_flags(group, ReliefShape)


def bake_relief(
    arguments: argparse.Namespace, output: Path | None = None, objects: Sequence[Any] = ()
) -> None:
    settings = ReliefSettings.from_mapping(given_options(arguments, ReliefSettings))
    from ..relief.height_map_bake import relief

    with progress_bar() as progress:
        report = relief(arguments.relief, output, settings, objects, progress)
    say_remarks("", report.notes)
