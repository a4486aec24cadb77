"""The Bake panel in the 3D viewport's sidebar."""

import bpy
from bpy.types import Context, Panel

from .properties import draw_settings, sections
from .scene_settings import PanelSettings


class SidebarPanel:
    """Mixin for the panels in our tab. They appear in the order of their registration."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Directional AO"


class DIRAO_PT_bake(SidebarPanel, Panel):
    bl_label = "Bake"

    def draw(self, context: Context) -> None:
        draw_settings(self.layout, context.scene.directional_ao, PanelSettings)
        for section in sections(PanelSettings):
            header, body = self.layout.panel(f"DIRAO_{section}", default_closed=True)
            header.label(text=section)
            if body:
                draw_settings(body, context.scene.directional_ao, PanelSettings, section)


register, unregister = bpy.utils.register_classes_factory([DIRAO_PT_bake])
