"""`blender --command dirao ...`."""

from typing import Any

import bpy

from ..bake_scripts.cli.main import main

_handles: list[Any] = []


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("dirao", main))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())
