"""The options of a bake, by what each one applies to: a map, the whole run, or an object."""

import re
from typing import Any, NamedTuple

from ..core.common.limits import MAX_SIZE, MIN_SIZE
from ..core.common.options import Choices, Settings, option, read_number


class Size(NamedTuple):
    width: int
    height: int

    @classmethod
    def parse(cls, value: Any) -> "Size":
        """From 2048, "2k", "2048x1024" or a pair."""
        text = "x".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
        match = re.fullmatch(r"(\d+)(k?)(?:[x×](\d+)(k?))?", "".join(text.lower().split()))
        if match:
            width = int(match[1]) * (1024 if match[2] else 1)
            height = int(match[3]) * (1024 if match[4] else 1) if match[3] else width
            if min(width, height) >= MIN_SIZE and max(width, height) <= MAX_SIZE:
                return cls(width, height)
        raise ValueError(f"use {MIN_SIZE} to {MAX_SIZE} pixels a side, as in 2048 or 2048x1024")

    def __str__(self) -> str:
        return str(self.width) if self.width == self.height else f"{self.width}x{self.height}"


class Distance(NamedTuple):
    mode: str
    """auto, none, absolute (Blender units) or relative (percent of the targets' bounding-box diagonal)."""
    value: float = 0.0

    @classmethod
    def parse(cls, value: Any) -> "Distance":
        text = str(value).strip().lower()
        if text in ("auto", "none"):
            return cls(text)
        number = read_number(text.removesuffix("%"))
        if not number > 0:
            raise ValueError("use auto, none, a length such as 0.5, or a share of the size such as 25%")
        return cls("relative" if text.endswith("%") else "absolute", number)

    def __str__(self) -> str:
        return {"absolute": f"{self.value}", "relative": f"{self.value}%"}.get(self.mode, self.mode)


SPACES: Choices = {
    "object": ("Object", "Directions in the object's own axes"),
    "tangent": ("Tangent", "Directions relative to the surface (MikkTSpace); they follow a deforming mesh"),
    "world": ("World", "Directions in the scene's axes"),
}
AXES: Choices = {
    "unity": ("Unity", "(-x, y, z): what Unity makes of a default FBX or a .blend"),
    "unity-y-up": ("Unity, Y Up", "(-x, z, -y): what Unity makes of glTF, or FBX with Apply Transform"),
    "gltf": ("glTF", "(x, z, -y): glTF and Godot"),
    "blender": ("Blender", "(x, y, z)"),
}
FORMATS: Choices = {
    "png": ("PNG", "8 bits a channel"),
    "png16": ("PNG, 16-bit", "16 bits a channel"),
    "tga": ("Targa", "8 bits a channel"),
    "exr": ("OpenEXR", "32-bit float"),
}


class MapSettings(Settings):
    """Options that decide how one map is sampled and stored, so each `MapPlan` has its own."""

    size: Size = option(Size(2048, 2048), "Size", "Width and height of each map in pixels", parse=Size.parse)
    quality: str = option(
        "standard",
        "Quality",
        "How many rays to spend",
        choices={
            "draft": ("Draft", "A quick look, with some noise"),
            "standard": ("Standard", "Clean enough for games"),
            "high": ("High", "About as clean as 64 rays at every texel, in three times as long"),
            "final": ("Final", "No visible noise"),
        },
    )
    space: str = option(
        "auto",
        "Space",
        "The space of the bent normal",
        choices={"auto": ("Automatic", "Object space, or tangent space for a mesh that deforms"), **SPACES},
    )
    target: str = option(
        "texture",
        "Target",
        "Where the result goes",
        group="Output",
        choices={
            "texture": ("Texture", "An image: bent normal in RGB, AO in alpha"),
            "vertex": ("Color Attribute", "A color attribute: bent normal in RGB, AO in alpha"),
            "vertex-occlusion": ("Occlusion Attribute", "A gray color attribute where 1 is blocked"),
        },
    )
    axes: str = option("unity", "Axes", "The axes of object and world space", group="Output", choices=AXES)
    flip_green: bool = option(False, "Flip Green", "Invert green, as DirectX and Unreal do", group="Output")
    format: str = option("png", "Format", "The file format of the maps", group="Output", choices=FORMATS)
    keep_passes: bool = option(
        False, "Keep Passes", "Also write the positive sky, negative sky and AO images", group="Output"
    )


class RunSettings(Settings):
    """Options that all objects in a bake share, because they decide how it is planned and traced."""

    uv: str = option(
        "",
        "UV Map",
        "Bake on this UV layer as it is. If empty, a fit layer is found or a new one is added",
        group="UVs",
        kind="uv",
    )
    texture_set: str = option(
        "auto",
        "Maps",
        "Which faces share a map",
        group="UVs",
        choices={
            "auto": ("Automatic", "One map per object, or per material where each has its own textures"),
            "object": ("Per Object", "One map for each object"),
            "material": ("Per Material", "One map for each material"),
            "atlas": ("One Atlas", "One map for all the objects"),
        },
    )
    occluders: str = option(
        "all",
        "Occluders",
        "What blocks the sky",
        group="Occlusion",
        choices={
            "all": ("Everything", "Everything that a render shows"),
            "self": ("Self Only", "Each object shades only itself"),
            "collection": ("Collection", "The baked objects and the objects of one collection"),
        },
    )
    collection: str = option(
        "", "Collection", "The collection whose objects occlude", group="Occlusion", kind="collection"
    )
    pose: str = option(
        "rest",
        "Pose",
        "The pose that rigs are baked in. In object or world space it is always the current one",
        group="Occlusion",
        choices={
            "rest": ("Rest", "The rest position, whose shadows suit every clip"),
            "current": ("Current", "The pose at the current frame, for a figure that never moves"),
        },
    )
    ground: bool = option(False, "Ground Plane", "Add a floor under the baked objects", group="Occlusion")
    distance: Distance = option(
        Distance("auto"),
        "Distance",
        "How far an occluder counts: auto (no limit, except in an interior), none, a length, "
        "or a percentage of the baked objects' size",
        group="Occlusion",
        parse=Distance.parse,
    )
    falloff: str = option(
        "none",
        "Falloff",
        "How occlusion fades towards the distance",
        group="Occlusion",
        choices={
            "none": ("None", "Anything within the distance blocks fully"),
            "linear": ("Linear", "Occlusion fades evenly"),
            "smooth": ("Smooth", "Occlusion fades with soft ends"),
        },
    )
    ignore_backfaces: bool = option(
        False, "Ignore Backfaces", "Let rays pass through the backs of faces", group="Occlusion"
    )
    cutouts: bool = option(
        True, "Alpha Cutouts", "Materials occlude by their alpha and transmission", group="Materials"
    )
    pairing: str = option(
        "name",
        "Pairs",
        "How low-poly objects find the high-poly ones that they are baked from",
        group="High to Low",
        choices={
            "name": ("By Name", "Rock_low is baked from Rock_high, through Rock_cage if there is one"),
            "selection": ("Selected to Active", "The active (or first) object is baked from the others"),
            "none": ("Off", "Every object is baked as itself"),
        },
    )
    device: str = option(
        "auto",
        "Device",
        "What Cycles traces on",
        group="Performance",
        choices={
            "auto": ("Preferences", "The GPU chosen in Blender's preferences, or else the CPU"),
            "cpu": ("CPU", "The processor"),
            "cuda": ("CUDA", "NVIDIA GPUs"),
            "optix": ("OptiX", "NVIDIA GPUs, with ray-tracing cores"),
            "hip": ("HIP", "AMD GPUs"),
            "oneapi": ("oneAPI", "Intel GPUs"),
            "metal": ("Metal", "Apple GPUs"),
        },
    )


class ObjectSettings(Settings):
    """Options that decide how one object's surface is read, so each `Receiver` has its own."""

    normal_maps: bool = option(True, "Normal Maps", "Normal and bump maps bend the result", group="Materials")
    projection_distance: float = option(
        0.0,
        "Projection",
        "How far from the low-poly surface to look for the high-poly one. At 0 it is measured",
        group="High to Low",
        limits=(0, 1e9),
    )
    cage: str = option(
        "",
        "Cage",
        "An inflated copy of the low-poly object to project from",
        group="High to Low",
        kind="object",
    )


class BakeSettings(ObjectSettings, RunSettings, MapSettings):
    """Every option of a bake in one class, so that users need not know what each applies to."""
