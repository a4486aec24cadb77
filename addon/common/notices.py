"""What the last job had to say, shown in full under the Bake button."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import blf
import bpy
from bpy.types import Context, Operator, UILayout

from .registration import registration
from .sidebar import redraw_sidebars

ICONS = {"done": "CHECKMARK", "note": "INFO", "warning": "ERROR", "error": "CANCEL"}
MOST_SHOWN = 4
FRAME_WIDTH = 88  # of the panel, the box, the icon and the tabs, at a UI scale of 1


class Notice(NamedTuple):
    kind: str
    """A key of ICONS."""
    text: str


current: list[Notice] = []


def show(notices: Iterable[Notice]) -> None:
    current[:] = notices
    redraw_sidebars()


def findings(headline: str, notes: Iterable[str], warnings: Iterable[str]) -> list[Notice]:
    return [
        Notice("done", headline),
        *(Notice("warning", text) for text in warnings),
        *(Notice("note", text) for text in notes),
    ]


def draw_notices(layout: UILayout, context: Context) -> None:
    if not current:
        return
    box = layout.box()
    for notice in current[:MOST_SHOWN]:
        draw_paragraph(box, context, notice.text, ICONS[notice.kind], alert=notice.kind == "error")
    if len(current) > MOST_SHOWN:
        box.operator(DIRAO_OT_show_notices.bl_idname, text=f"Show All {len(current)}")


def draw_paragraph(layout: UILayout, context: Context, text: str, icon: str, alert: bool = False) -> None:
    """A label that wraps to the sidebar's width, where Blender's own would cut out the middle."""
    scale = context.preferences.system.ui_scale
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    column = layout.column(align=True)
    column.scale_y = 0.8
    column.alert = alert
    for index, line in enumerate(wrap(text, context.region.width - FRAME_WIDTH * scale)):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def wrap(text: str, width: float) -> list[str]:
    """Lines of at most `width` pixels, broken at spaces, and inside words as long as a path."""
    lines = [""]
    for character in " ".join(text.split()):
        lines[-1] += character
        if character != " " and blf.dimensions(0, lines[-1])[0] > width:
            start, space, rest = lines[-1].rpartition(" ")
            lines[-1:] = [start, rest] if space else [rest[:-1], character]
    return lines


class DIRAO_OT_show_notices(Operator):
    """Open the whole list in a text window"""

    bl_idname = "directional_ao.show_notices"
    bl_label = "Show All"
    bl_options = {"INTERNAL"}

    def execute(self, context: Context) -> set[str]:
        name = "Directional AO Report"
        text = bpy.data.texts.get(name) or bpy.data.texts.new(name)
        text.use_fake_user = False  # so that it is not saved with the artist's file
        text.from_string("\n".join(f"{notice.kind.capitalize()}: {notice.text}" for notice in current))
        text.cursor_set(0)
        bpy.ops.wm.window_new()
        area = context.window_manager.windows[-1].screen.areas[0]
        area.type = "TEXT_EDITOR"
        area.spaces.active.text = text
        area.spaces.active.show_word_wrap = True
        area.spaces.active.show_syntax_highlight = False
        return {"FINISHED"}


def _forget(*_: Any) -> None:
    current.clear()


register, unregister = registration(DIRAO_OT_show_notices, handlers={_forget: ["load_post"]}, at_end=_forget)
