"""Runs inside the Blender window, and answers the requests of support.window.Window."""

import faulthandler
import json
import sys
import traceback
from pathlib import Path

import bpy

FOLDER = Path(sys.argv[-1])


def view(region_type):
    """The context of a region of the 3D viewport, for `temp_override`."""
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == region_type)
    return {"window": window, "area": area, "region": region}


def box(region_type):
    """Left, top, right and bottom on the screen, which the window fills."""
    window, _, region = view(region_type).values()
    top = window.height - region.y - region.height
    return region.x, top, region.x + region.width, top + region.height


def hovered():
    """The sidebar's widget under the pointer: an operator's Python call, or a property's path."""
    with bpy.context.temp_override(**view("UI")):
        if bpy.context.property:
            return bpy.context.property[1]
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
            return bpy.context.window_manager.clipboard
    return ""


NAMES = {"bpy": bpy, "view": view, "box": box, "hovered": hovered}


def answer():
    request = FOLDER / "request"
    if request.exists():
        mode, source = json.loads(request.read_text())
        request.unlink()
        try:
            with bpy.context.temp_override(**view("WINDOW")):
                reply = json.dumps({"value": eval(compile(source, "<test>", mode), NAMES)}, default=list)
        except Exception:
            reply = json.dumps({"error": traceback.format_exc()})
        (FOLDER / "partial").write_text(reply)
        (FOLDER / "partial").replace(FOLDER / "reply")
    return 0.02


faulthandler.enable()
bpy.app.timers.register(answer, persistent=True)
