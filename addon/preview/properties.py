"""The preview's settings that each scene keeps, as `scene.directional_ao_preview`."""

import bpy

from ...bake_scripts.core.common.options import option
from ...bake_scripts.preview.settings import PreviewSettings
from ..common.property_groups import property_group, read_settings
from ..common.registration import registration


class PanelPreview(PreviewSettings):
    enabled: bool = option(False, "Preview", "Light the meshes in the viewport as a game would")


def _on_change(group: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    """Blender tells the draw handler of a click, but not of a script's change."""
    group.id_data.update_tag()


def preview_settings(scene: bpy.types.Scene) -> PreviewSettings:
    return read_settings(scene.directional_ao_preview, PreviewSettings)


DIRAO_PG_preview = property_group(PanelPreview, "DIRAO_PG_preview", update=_on_change)
register, unregister = registration(scene={"directional_ao_preview": DIRAO_PG_preview})
