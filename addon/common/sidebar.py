"""Our tab in the sidebar of the 3D viewport, and redrawing both."""

from functools import partial

import bpy


class SidebarPanel:
    """Mixin for the panels in our tab. They appear by `bl_order`, and then as they were registered."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Directional AO"


def _redraw(kind: str) -> None:
    areas = (area for window in bpy.context.window_manager.windows for area in window.screen.areas)
    for region in (region for area in areas if area.type == "VIEW_3D" for region in area.regions):
        if region.type == kind:
            region.tag_redraw()


redraw_sidebars, redraw_viewports = partial(_redraw, "UI"), partial(_redraw, "WINDOW")
