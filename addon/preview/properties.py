"""The preview's settings that each scene keeps, as `scene.directional_ao_preview`."""

import math
from typing import Any

import bpy
from bpy import props
from bpy.types import PropertyGroup

from ...bake_scripts.preview.settings import Color, PreviewSettings
from ..fields import DataBlockField, Field, field_for


class AngleField(Field):
    """Blender keeps radians, and the option is in degrees."""

    def properties(self) -> dict[str, Any]:
        low, high, default = map(math.radians, (*(self.option.limits or ()), self.option.default))
        texts = {**self.texts, "description": self.option.help.removesuffix(", in degrees")}
        made = props.FloatProperty(default=default, min=low, max=high, step=100, subtype="ANGLE", **texts)
        return {self.name: made}

    def read(self, group: PropertyGroup) -> float:
        return round(math.degrees(getattr(group, self.name)), 3)


class ColorField(Field):
    def properties(self) -> dict[str, Any]:
        details = {"default": self.option.default, "min": 0, "max": 1, "subtype": "COLOR_GAMMA"}
        return {self.name: props.FloatVectorProperty(**details, **self.texts)}

    def read(self, group: PropertyGroup) -> Color:
        return Color(*getattr(group, self.name))


class SunField(DataBlockField):
    def properties(self) -> dict[str, Any]:
        def is_sun(group: PropertyGroup, obj: bpy.types.Object) -> bool:
            return obj.type == "LIGHT" and obj.data.type == "SUN"

        return {self.name: props.PointerProperty(type=bpy.types.Object, poll=is_sun, **self.texts)}


_BY_KIND = {"angle": AngleField, "color": ColorField, "object": SunField}
FIELDS: list[Field] = [
    _BY_KIND.get(option.kind, field_for)(name, option) for name, option in PreviewSettings.options().items()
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


def register() -> None:
    bpy.utils.register_class(DIRAO_PG_preview)
    bpy.types.Scene.directional_ao_preview = props.PointerProperty(type=DIRAO_PG_preview)


def unregister() -> None:
    del bpy.types.Scene.directional_ao_preview
    bpy.utils.unregister_class(DIRAO_PG_preview)
