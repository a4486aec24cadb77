"""The Bake panel in the 3D viewport's sidebar."""

from bpy.types import Context, Object, Panel, PropertyGroup, UILayout

from ...bake_scripts.bake.settings import AXES, SPACES
from ...bake_scripts.blender.data.stored_maps import StoredMap, stored_maps
from ...bake_scripts.core.common.errors import DiraoError
from ...bake_scripts.core.common.wording import counted
from ..common import jobs
from ..common.notices import MOST_SHOWN, draw_notices, draw_paragraph
from ..common.property_groups import draw_sections, draw_settings
from ..common.registration import registration
from ..common.selection import selected_targets
from ..common.sidebar import SidebarPanel
from . import staleness
from .properties import PanelSettings


class DIRAO_PT_bake(SidebarPanel, Panel):
    bl_label = "Bake"

    def draw_header_preset(self, context: Context) -> None:
        self.layout.emboss = "NONE"
        self.layout.popover("DIRAO_PT_presets", text="", icon="PRESET")

    def draw(self, context: Context) -> None:
        chosen = context.scene.directional_ao
        draw_settings(self.layout, chosen, PanelSettings, inactive=without_effect(chosen))
        if jobs.running:
            return
        targets = selected_targets(context)
        _draw_bake_button(self.layout, context, len(targets))
        draw_notices(self.layout, context)
        # An import leaves its root active, which has no map of its own.
        shown = targets[0] if targets and context.object not in targets else context.object
        if shown:
            _draw_maps(self.layout, context, shown)


class DIRAO_PT_progress(SidebarPanel, Panel):
    """A panel of its own, or Blender would paint a hovered progress bar into the box that replaces it."""

    bl_label = "Progress"
    bl_parent_id = "DIRAO_PT_bake"
    bl_options = {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return jobs.running is not None

    def draw(self, context: Context) -> None:
        jobs.draw_progress(self.layout)


class DIRAO_PT_bake_settings(SidebarPanel, Panel):
    bl_label = "Settings"
    bl_parent_id = "DIRAO_PT_bake"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        chosen = context.scene.directional_ao
        draw_sections(self.layout, chosen, PanelSettings, without_effect(chosen))
        self.layout.operator("directional_ao.save_job", text="Save Job File...", icon="FILE_TEXT")


def without_effect(chosen: PropertyGroup) -> set[str]:
    """The options that the other choices make idle."""
    rules = (
        (chosen.target != "texture", {"size", "folder", "format", "keep_passes", "texture_set"}),
        (chosen.target == "vertex-occlusion", {"space", "axes", "flip_green"}),
        (chosen.space == "tangent", {"axes"}),
        (chosen.occluders != "collection", {"collection"}),
        (chosen.pairing == "none", {"projection_distance", "cage"}),
        (chosen.distance == "none", {"falloff"}),
    )
    return {name for applies, names in rules if applies for name in names}


def _draw_bake_button(layout: UILayout, context: Context, count: int) -> None:
    row = layout.row(align=True)
    row.scale_y = 1.5
    text = f"Bake {counted(count, 'Object')}" if count > 1 else "Bake"
    row.operator("directional_ao.bake", text=text, icon="RENDER_STILL")
    beside = row.row(align=True)
    beside.ui_units_x = 3
    beside.operator("directional_ao.check")
    if not count:
        draw_paragraph(layout, context, "Select the objects to bake.", "RESTRICT_SELECT_OFF")


def _draw_maps(layout: UILayout, context: Context, obj: Object) -> None:
    try:
        maps = stored_maps(obj)
    except DiraoError as error:
        draw_paragraph(layout, context, str(error), "CANCEL", alert=True)
        return
    if not maps:
        return
    box = layout.box()
    for stored in maps[:MOST_SHOWN]:
        _draw_map(box.column(align=True), stored)
    if len(maps) > MOST_SHOWN:
        box.label(text=f"and {len(maps) - MOST_SHOWN} more", icon="BLANK1")
    if staleness.has_changed(obj):
        draw_paragraph(box, context, "The mesh has changed since. Bake again.", "ERROR")
    if any(stored.image and stored.image.packed_files for stored in maps):
        box.operator("directional_ao.save_maps", text="Save Maps...", icon="FILE_TICK")


def _draw_map(column: UILayout, stored: StoredMap) -> None:
    name = stored.image.name if stored.image else stored.record.attribute
    column.label(text=name, icon="IMAGE_DATA" if stored.image else "GROUP_VCOL", translate=False)
    if stored.record.target != "vertex-occlusion":
        encoding = stored.record.encoding
        axes = "" if encoding.space == "tangent" else f", {AXES[encoding.axes][0]}"
        row = column.row()
        row.active = False
        row.label(
            text=f"{SPACES[encoding.space][0]} space{axes}{', green down' * encoding.flip_green}",
            icon="BLANK1",
        )


register, unregister = registration(DIRAO_PT_bake, DIRAO_PT_progress, DIRAO_PT_bake_settings)
