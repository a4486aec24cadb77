"""The libraries that come with Blender's own builds. A Linux distribution's may lack them."""

from importlib import import_module
from typing import Any

import bpy


def bundled_module(name: str) -> Any | None:
    if bpy.app.version >= (4, 4):
        bpy.utils.expose_bundled_modules()  # the bpy module hides them
    try:
        return import_module(name)
    except ImportError:
        return None
