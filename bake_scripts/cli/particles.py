"""`dirao particles`: shade a particle file."""

import argparse
from pathlib import Path

from ..particles.settings import FileSettings
from .flags import add_flags, given_options
from .progress_bar import printable, progress_bar, say_remarks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        type=Path,
        metavar="INPUT",
        help="XYZ, PDB, GRO, a LAMMPS dump, PLY, .npz, or columns of numbers",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        action="append",
        help="A .ply, .xyz or .npz file, or a .png picture; may be repeated. "
        "A trajectory gives one .xyz, or numbered files of the others",
    )
    add_flags(parser, FileSettings)


def run(arguments: argparse.Namespace) -> int:
    settings = FileSettings.from_mapping(given_options(arguments, FileSettings))

    from ..particles.shade_file import shade_file

    with progress_bar() as progress:
        outcome = shade_file(arguments.input, arguments.output, settings, progress)
    say_remarks("dirao: ", warnings=outcome.warnings)
    if outcome.guessed_radius:
        print(
            f"The file has no radii; {outcome.guessed_radius:.4g} suits the spacing. --radius sets another."
        )
    files = [printable(str(path)) for path in outcome.files]
    shown = files if len(files) <= 4 else [files[0], "...", f"{files[-1]} ({len(files)} files)"]
    frames = f" in {outcome.frames} frames" if outcome.frames > 1 else ""
    print(f"Shaded {outcome.particles:,} particles{frames}: {', '.join(shown)}")
    return 0
