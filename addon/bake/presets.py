"""Presets: ours, and the artist's own, which Blender keeps in its usual way."""

import bpy
from bl_operators.presets import AddPresetBase
from bpy.types import Context, Menu, Operator

from ...bake_scripts.bake.settings import BakeSettings
from ..common.property_types import OptionProperty, enum_items, property_for
from ..common.registration import registration

FOLDER = "directional_ao"
BUILT_IN: dict[str, tuple[str, str, dict[str, object]]] = {
    "unity": ("Unity", "The defaults", {}),
    "godot": ("Godot and glTF", "Object space with Y up", {"axes": "gltf"}),
    "unreal": ("Unreal", "Tangent space with green flipped", {"space": "tangent", "flip_green": True}),
    "quick": ("Quick Look", "Small and noisy, in seconds", {"size": 512, "quality": "draft"}),
    "hero": ("Hero Asset", "Large, clean, 16-bit", {"size": 4096, "quality": "final", "format": "png16"}),
    "prop": ("Movable Prop", "Each object shades only itself", {"occluders": "self"}),
    "interior": ("Interior", "Occlusion that fades out within 2 m", {"distance": 2, "falloff": "smooth"}),
}


def _portable_fields() -> list[OptionProperty]:
    """Not the options that name things in one file, or on one machine."""
    options = BakeSettings.options().items()
    return [property_for(name, option) for name, option in options if not option.kind and name != "device"]


class DIRAO_OT_use_preset(Operator):
    """Set the bake up for a common use"""

    bl_idname = "directional_ao.use_preset"
    bl_label = "Use Preset"
    bl_options = {"UNDO", "INTERNAL"}

    preset: bpy.props.EnumProperty(
        name="Preset",
        description="What the map is for",
        items=enum_items({key: preset[:2] for key, preset in BUILT_IN.items()}),
    )

    @classmethod
    def description(cls, context: Context, properties: bpy.types.OperatorProperties) -> str:
        return BUILT_IN[properties.preset][1]

    def execute(self, context: Context) -> set[str]:
        settings = BakeSettings.from_mapping(BUILT_IN[self.preset][2])
        for field in _portable_fields():
            field.write(context.scene.directional_ao, getattr(settings, field.name))
        return {"FINISHED"}


class DIRAO_OT_add_preset(AddPresetBase, Operator):
    """Keep the bake settings as a preset, or remove one"""

    bl_idname = "directional_ao.add_preset"
    bl_label = "Add Bake Preset"
    preset_menu = "DIRAO_PT_presets"
    preset_subdir = FOLDER
    preset_values = [
        f"bpy.context.scene.directional_ao.{name}"
        for field in _portable_fields()
        for name in field.properties()
    ]


class DIRAO_PT_presets(bpy.types.Panel):
    bl_label = "Bake Presets"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    preset_subdir = FOLDER
    preset_operator = "script.execute_preset"
    preset_add_operator = DIRAO_OT_add_preset.bl_idname
    path_menu = Menu.path_menu

    def draw(self, context: Context) -> None:
        self.layout.emboss = "PULLDOWN_MENU"
        self.layout.operator_context = "EXEC_DEFAULT"
        column = self.layout.column(align=True)
        for key, (label, _, _) in BUILT_IN.items():
            column.operator(DIRAO_OT_use_preset.bl_idname, text=label).preset = key
        self.layout.separator()
        Menu.draw_preset(self, context)


register, unregister = registration(DIRAO_OT_use_preset, DIRAO_OT_add_preset, DIRAO_PT_presets)
