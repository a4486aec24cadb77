"""`dirao composite`."""

import argparse
from pathlib import Path

from ..compositing.settings import CompositeSettings
from ..core.common.wording import describe_encoding
from .flags import add_flags, given_options
from .progress_bar import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("positive", type=Path, metavar="POSITIVE", help="The bake under the positive sky")
    parser.add_argument("negative", type=Path, metavar="NEGATIVE", help="The bake under the negative sky")
    parser.add_argument("ao", type=Path, nargs="?", metavar="AO", help="The AO; clamped skies need it")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MAP", help=".png, .tga or .exr")
    add_flags(parser, CompositeSettings)


def run(arguments: argparse.Namespace) -> int:
    settings = CompositeSettings.from_mapping(given_options(arguments, CompositeSettings))
    from ..compositing import composite

    record = composite(arguments.positive, arguments.negative, arguments.ao, arguments.output, settings)
    print(printable(f"{arguments.output}  ({describe_encoding(**vars(record.encoding))})"))
    return 0
