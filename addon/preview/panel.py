"""The Preview panel."""

from bpy.types import Context, Panel, PropertyGroup, UILayout

from ...bake_scripts.core.common.errors import SettingsError
from ...bake_scripts.preview.live.occluder_groups import unmatched
from ...bake_scripts.preview.settings import PreviewSettings
from ..bake.properties import bake_settings
from ..common.notices import draw_paragraph
from ..common.property_groups import draw_settings, sections
from ..common.registration import registration
from ..common.sidebar import SidebarPanel
from .materials import DIRAO_OT_add_nodes, DIRAO_OT_remove_nodes
from .viewport import is_drawn_in, kept

_SUN = ("sun", "sun_rotation", "sun_elevation", "sun_strength", "ambient_factor")
_SKY = ("sky", "hdri", "sky_rotation", "sky_strength")
_HEMISPHERE = ("sky_color", "ground_color")
USED_BY_MODE = {
    "combined": (*_SUN, *_SKY, *_HEMISPHERE, "hemisphere", "attenuation", "height_map", "softness"),
    "ambient-term": _SUN,
    "hemisphere-vertex": _HEMISPHERE,
    "hemisphere": _HEMISPHERE,
    "directional-ambient": _SKY,
    "multi-bounce": _SKY,
    "attenuated": (*_SUN, "attenuation", "height_map"),
    "cone-shadow": (*_SUN, "softness"),
    "specular-occlusion": _SKY,
}


class DIRAO_PT_preview(SidebarPanel, Panel):
    bl_label = "Preview"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.scene.directional_ao_preview, "enabled", text="")

    def draw(self, context: Context) -> None:
        chosen = context.scene.directional_ao_preview
        inactive = _without_effect(chosen)
        common = self.layout.column()
        common.active = chosen.enabled
        draw_settings(common, chosen, PreviewSettings)
        if chosen.enabled:
            _draw_remarks(self.layout, context)
        for section in sections(PreviewSettings):
            header, body = self.layout.panel(f"DIRAO_preview_{section}", default_closed=True)
            header.label(text=section)
            if body:
                body.active = chosen.enabled
                draw_settings(body, chosen, PreviewSettings, section, inactive)
        row = self.layout.row(align=True)
        row.operator(DIRAO_OT_add_nodes.bl_idname, icon="NODE_MATERIAL")
        row.operator(DIRAO_OT_remove_nodes.bl_idname, text="", icon="X")


def _without_effect(chosen: PropertyGroup) -> set[str]:
    inactive = set(USED_BY_MODE["combined"]) - set(USED_BY_MODE.get(chosen.mode, ()))
    if chosen.sun:
        inactive |= {"sun_rotation", "sun_elevation", "sun_strength"}
    if chosen.hdri:
        inactive.add("sky")
    return inactive


def _draw_remarks(layout: UILayout, context: Context) -> None:
    if kept.error:
        draw_paragraph(layout, context, kept.error, "CANCEL", alert=True)
    if not is_drawn_in(context.space_data):
        draw_paragraph(layout, context, "Shown in Solid and Material Preview shading, without X-ray.", "INFO")
    if context.scene.directional_ao_preview.live:
        models = (placed.model for gpu_scene in kept.viewport_scenes.values() for placed in gpu_scene.models)
        try:
            remarks = unmatched(bake_settings(context.scene), models)
        except SettingsError:  # shown above, as the draw handler's error
            remarks = []
        for remark in remarks:
            draw_paragraph(layout, context, remark, "INFO")


register, unregister = registration(DIRAO_PT_preview)
