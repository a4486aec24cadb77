"""The preview's settings that each scene keeps, as `scene.directional_ao_preview`."""

import math
from typing import Any

import bpy
from bpy import props
from bpy.types import PropertyGroup

from ...bake_scripts.preview.settings import Color, PreviewSettings
from ..common.property_types import DataBlockProperty, OptionProperty, property_for
from ..common.registration import registration


class AngleProperty(OptionProperty):
    """Blender keeps radians, and the option is in degrees."""

    def properties(self) -> dict[str, Any]:
        low, high, default = map(math.radians, (*(self.option.limits or ()), self.option.default))
        texts = {**self.texts, "description": self.option.help.removesuffix(", in degrees")}
        made = props.FloatProperty(default=default, min=low, max=high, step=100, subtype="ANGLE", **texts)
        return {self.name: made}

    def read(self, group: PropertyGroup) -> float:
        return round(math.degrees(getattr(group, self.name)), 3)


class ColorProperty(OptionProperty):
    def properties(self) -> dict[str, Any]:
        details = {"default": self.option.default, "min": 0, "max": 1, "subtype": "COLOR_GAMMA"}
        return {self.name: props.FloatVectorProperty(**details, **self.texts)}

    def read(self, group: PropertyGroup) -> Color:
        return Color(*getattr(group, self.name))


class SunProperty(DataBlockProperty):
    def properties(self) -> dict[str, Any]:
        def is_sun(group: PropertyGroup, obj: bpy.types.Object) -> bool:
            return obj.type == "LIGHT" and obj.data.type == "SUN"

        return {self.name: props.PointerProperty(type=bpy.types.Object, poll=is_sun, **self.texts)}


_BY_KIND = {"angle": AngleProperty, "color": ColorProperty, "object": SunProperty}
FIELDS: list[OptionProperty] = [
    _BY_KIND.get(option.kind, property_for)(name, option)
    for name, option in PreviewSettings.options().items()
]


def _on_change(group: PropertyGroup, context: bpy.types.Context) -> None:
    """Blender tells the draw handler of a click, but not of a script's change."""
    group.id_data.update_tag()


_PROPERTIES = {
    "enabled": props.BoolProperty(
        name="Preview", description="Light the meshes in the viewport as a game would", options=set()
    ),
    **{name: made for field in FIELDS for name, made in field.properties().items()},
}


class DIRAO_PG_preview(PropertyGroup):
    __annotations__ = {
        name: made.function(**made.keywords, update=_on_change) for name, made in _PROPERTIES.items()
    }


def preview_settings(scene: bpy.types.Scene) -> PreviewSettings:
    """Raises SettingsError."""
    return PreviewSettings(**{field.name: field.read(scene.directional_ao_preview) for field in FIELDS})


register, unregister = registration(scene={"directional_ao_preview": DIRAO_PG_preview})
