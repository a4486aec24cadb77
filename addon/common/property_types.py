"""How each type of option is stored in a .blend file, read back and drawn."""

import math
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy import props
from bpy.types import PropertyGroup, UILayout

from ...bake_scripts.bake.settings import Distance, Size
from ...bake_scripts.core.common.errors import SettingsError
from ...bake_scripts.core.common.limits import MAX_SIZE, MIN_SIZE
from ...bake_scripts.core.common.options import Choices, Option
from ...bake_scripts.preview.settings import Color

COMMON_SIZES = (256, 512, 1024, 2048, 4096, 8192)
CUSTOM_SIZE = 0
DISTANCE_MODES: Choices = {
    "auto": ("Automatic", "No limit, except in an interior, where a distance is chosen and reported"),
    "none": ("Unlimited", "Occluders count however far away they are"),
    "absolute": ("Length", "Occluders count up to a length"),
    "relative": ("Relative", "Occluders count up to a share of the baked objects' size"),
}
DATA_BLOCKS = {"collection": "Collection", "object": "Object", "image": "Image"}
PATH_SUBTYPES = {"file": "FILE_PATH", "folder": "DIR_PATH"}


def enum_items(choices: Choices) -> list[tuple[str, str, str, int]]:
    """Files store a choice as its number, so that comes from its name and not from its place in the list."""
    # Blender's menus pass the number through a float, which holds 24 bits.
    return [(key, *texts, zlib.crc32(key.encode()) & 0xFFFFFF) for key, texts in choices.items()]


def absolute_path(text: str) -> Path:
    if text.startswith("//") and not bpy.data.filepath:
        raise SettingsError(f'"{text}" is relative to this file, which is not saved. Save it first.')
    return Path(bpy.path.abspath(text)).expanduser().resolve()


@dataclass(frozen=True)
class OptionProperty:
    """An option that is one property: a choice, a switch, a number or text."""

    name: str
    option: Option

    @property
    def texts(self) -> dict[str, Any]:
        """The arguments that every property takes. Empty options keep it from being animated."""
        return {"name": self.option.label, "description": self.option.help, "options": set()}

    def properties(self) -> dict[str, Any]:
        default = self.option.default
        if self.option.choices:
            made = props.EnumProperty(items=enum_items(self.option.choices), default=default, **self.texts)
        elif isinstance(default, bool):
            made = props.BoolProperty(default=default, **self.texts)
        elif isinstance(default, int | float):
            number = props.IntProperty if isinstance(default, int) else props.FloatProperty
            limits = zip(("min", "max"), self.option.limits or (), strict=False)
            finite = {end: type(default)(limit) for end, limit in limits if abs(limit) < 2**31}
            made = number(default=default, **finite, **self.texts)
        else:
            made = props.StringProperty(default=str(default), **self.texts)
        return {self.name: made}

    def read(self, group: PropertyGroup) -> Any:
        value = getattr(group, self.name)
        return _as_typed(value) if isinstance(value, float) else value

    def write(self, group: PropertyGroup, value: Any) -> None:
        setattr(group, self.name, str(value) if self.option.parse else value)

    def draw(self, layout: UILayout, group: PropertyGroup) -> None:
        layout.prop(group, self.name)


class PathProperty(OptionProperty):
    def properties(self) -> dict[str, Any]:
        relative = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
        details = {**self.texts, "options": relative, "subtype": PATH_SUBTYPES[self.option.kind]}
        return {self.name: props.StringProperty(default=self.option.default, **details)}

    def read(self, group: PropertyGroup) -> str:
        text = getattr(group, self.name).strip().strip('"')  # Windows copies a path in quotes
        rooted = text.startswith(("//", "~")) or Path(text).anchor
        # Blender's working folder is nowhere that an artist means, so "maps" lies beside the file.
        return text and str(absolute_path(text if rooted else f"//{text}"))


class DataBlockProperty(OptionProperty):
    """Stored as a pointer, so that renaming the data-block does not lose it."""

    def properties(self) -> dict[str, Any]:
        block_type = getattr(bpy.types, DATA_BLOCKS[self.option.kind])
        return {self.name: props.PointerProperty(type=block_type, **self.texts)}

    def read(self, group: PropertyGroup) -> str:
        block = getattr(group, self.name)
        return block.name if block else ""

    def write(self, group: PropertyGroup, value: str) -> None:
        setattr(group, self.name, getattr(bpy.data, f"{self.option.kind}s").get(value))


class ImageProperty(DataBlockProperty):
    def draw(self, layout: UILayout, group: PropertyGroup) -> None:
        layout.label(text=self.option.label)  # above: beside it, no room is left for the image's name
        layout.template_ID(group, self.name, open="image.open")


class UVProperty(OptionProperty):
    def properties(self) -> dict[str, Any]:
        return {self.name: props.StringProperty(search=_selected_uv_layers, **self.texts)}

    def draw(self, layout: UILayout, group: PropertyGroup) -> None:
        layout.prop(group, self.name, icon="GROUP_UVS", placeholder="Automatic")


class SizeProperty(OptionProperty):
    """A menu of the common squares; Custom reveals the width and height, which are what is stored."""

    def properties(self) -> dict[str, Any]:
        def shown(group: PropertyGroup) -> int:
            width, height = getattr(group, self.name)
            common = width == height and width in COMMON_SIZES
            return width if common and not getattr(group, f"{self.name}_is_custom") else CUSTOM_SIZE

        def choose(group: PropertyGroup, side: int) -> None:
            setattr(group, f"{self.name}_is_custom", side == CUSTOM_SIZE)
            if side != CUSTOM_SIZE:
                setattr(group, self.name, (side, side))

        items = [(str(side), f"{side} px", f"{side} × {side} pixels", side) for side in COMMON_SIZES]
        items.append(("custom", "Custom", "Any width and height", CUSTOM_SIZE))
        return {
            self.name: props.IntVectorProperty(
                size=2, default=self.option.default, min=MIN_SIZE, max=MAX_SIZE, **self.texts
            ),
            f"{self.name}_is_custom": props.BoolProperty(**self.texts),
            f"{self.name}_menu": props.EnumProperty(
                items=items, default=self.option.default.width, get=shown, set=choose, **self.texts
            ),
        }

    def read(self, group: PropertyGroup) -> Size:
        return Size(*getattr(group, self.name))

    def write(self, group: PropertyGroup, value: Size) -> None:
        setattr(group, self.name, value)
        setattr(group, f"{self.name}_is_custom", False)

    def draw(self, layout: UILayout, group: PropertyGroup) -> None:
        layout.prop(group, f"{self.name}_menu")
        if getattr(group, f"{self.name}_menu") == "custom":
            column = layout.column(align=True)
            column.prop(group, self.name, index=0, text="Width")
            column.prop(group, self.name, index=1, text="Height")


class DistanceProperty(OptionProperty):
    """A menu of modes, and a number in that mode's own unit."""

    def properties(self) -> dict[str, Any]:
        mode, value = self.option.default
        lengths = {"absolute": 1.0, "relative": 25.0, mode: value}
        return {
            self.name: props.EnumProperty(items=enum_items(DISTANCE_MODES), default=mode, **self.texts),
            f"{self.name}_absolute": props.FloatProperty(
                name="Length",
                description=DISTANCE_MODES["absolute"][1],
                default=lengths["absolute"],
                min=1e-6,
                subtype="DISTANCE",
                options=set(),
            ),
            f"{self.name}_relative": props.FloatProperty(
                name="Share of Size",
                description=DISTANCE_MODES["relative"][1],
                default=lengths["relative"],
                min=1e-3,
                soft_max=100,
                subtype="PERCENTAGE",
                options=set(),
            ),
        }

    def read(self, group: PropertyGroup) -> Distance:
        mode = getattr(group, self.name)
        return Distance(mode, _as_typed(getattr(group, f"{self.name}_{mode}", 0.0)))

    def write(self, group: PropertyGroup, value: Distance) -> None:
        setattr(group, self.name, value.mode)
        if value.value:
            setattr(group, f"{self.name}_{value.mode}", value.value)

    def draw(self, layout: UILayout, group: PropertyGroup) -> None:
        layout.prop(group, self.name)
        number = f"{self.name}_{getattr(group, self.name)}"
        if hasattr(group, number):
            layout.prop(group, number)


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


def property_for(name: str, option: Option) -> OptionProperty:
    by_type: dict[type, type[OptionProperty]] = {
        Size: SizeProperty,
        Distance: DistanceProperty,
        Color: ColorProperty,
    }
    by_kind: dict[str, type[OptionProperty]] = {
        "uv": UVProperty,
        "angle": AngleProperty,
        **dict.fromkeys(PATH_SUBTYPES, PathProperty),
        **dict.fromkeys(DATA_BLOCKS, DataBlockProperty),
        "image": ImageProperty,
        "lamp": SunProperty,
    }
    return (by_type.get(type(option.default)) or by_kind.get(option.kind, OptionProperty))(name, option)


def _as_typed(number: float) -> float:
    """0.1 for the 0.10000000149 that a single-precision property gives back."""
    return float(f"{number:.7g}")


def _selected_uv_layers(group: PropertyGroup, context: bpy.types.Context, typed: str) -> list[str]:
    meshes = [obj.data for obj in context.selected_objects if obj.type == "MESH"]
    return sorted({layer.name for mesh in meshes for layer in mesh.uv_layers})
