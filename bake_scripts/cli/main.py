"""Choosing a subcommand, and turning its outcome into an exit status."""

import argparse
import io
import os
import shutil
import sys
import traceback
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from ..core.common.errors import DiraoError, SettingsError, describe
from ..core.common.version import VERSION
from .progress_bar import say

DONE, FAILED, WRONG_USAGE, INTERRUPTED = 0, 1, 2, 130

COMMANDS = {
    "bake": "Bake models to directional AO maps",
    "check": "Say what a bake would do, and what is wrong with the input",
    "composite": "Build a map from positive sky, negative sky and AO images",
    "relief": "Turn a height map into a tangent-space map that tiles",
    "preview": "Draw the lighting modes to a picture",
    "export": "Write a model, its maps and its materials for a game engine",
    "particles": "Shade particles and point clouds",
}


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="dirao",
        description="Bent normals and ambient occlusion.",
        epilog="Start with: dirao bake chair.glb -o maps. Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=f"dirao {VERSION}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if name in argv[:1]:  # only the chosen command pays for its imports
            command = import_module(f".{name}", __package__)
            command.add_arguments(subparser)
    try:
        arguments = parser.parse_args(argv or ["--help"])
        with _window_context():
            return int(command.run(arguments))
    except SystemExit as stop:
        return int(stop.code or DONE)
    except DiraoError as error:
        say(f"dirao: {error}")
        return WRONG_USAGE if isinstance(error, SettingsError) else FAILED
    except MemoryError as error:
        say(f"dirao: {describe(error)}")
        return FAILED
    except KeyboardInterrupt:
        say("dirao: Interrupted.")
        return INTERRUPTED


def _window_context() -> AbstractContextManager[object]:
    """Under `blender --command` the context has no window, and so no active object and no mode."""
    bpy = sys.modules.get("bpy")
    if not bpy or bpy.context.window or not bpy.context.window_manager.windows:
        return nullcontext()
    return bpy.context.temp_override(window=bpy.context.window_manager.windows[0])


def run(argv: Sequence[str] | None = None) -> NoReturn:
    """Run as the whole process, and skip Blender's slow tidying of memory at exit."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle ones spin on the cores that Cycles wants
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # on Windows, a pipe cannot spell every name
    try:
        status = main(sys.argv[1:] if argv is None else argv)
    except Exception:  # left to Blender, a script's error would end in status 0
        traceback.print_exc()
        status = FAILED
    if "bpy" in sys.modules and (scratch := Path(sys.modules["bpy"].app.tempdir)).name.startswith("blender_"):
        shutil.rmtree(scratch, ignore_errors=True)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
