"""The options of the preview."""

import re
from typing import Any, NamedTuple

from ..core.common.options import Choices, Settings, option


class Color(NamedTuple):
    """sRGB, 0 to 1."""

    red: float
    green: float
    blue: float

    @classmethod
    def parse(cls, value: Any) -> "Color":
        if isinstance(value, tuple | list) and len(value) == 3:
            return cls(*map(float, value))
        digits = str(value).strip().removeprefix("#")
        if not re.fullmatch(r"[0-9a-fA-F]{6}", digits):
            raise ValueError("use six hex digits, as in 87b5ff")
        return cls(*(byte / 255 for byte in bytes.fromhex(digits)))

    def __str__(self) -> str:
        return bytes(round(value * 255) for value in self).hex()


MODES: Choices = {
    "combined": ("Combined", "Every lighting model together"),
    "ambient-term": ("Ambient Term", "The sun, of which a share arrives from everywhere"),
    "hemisphere-vertex": ("Hemisphere, per Vertex", "Sky and ground colors, lit at each vertex"),
    "hemisphere": ("Hemisphere, per Pixel", "Sky and ground colors, lit at each pixel"),
    "directional-ambient": ("Directional Ambient", "The sky's light along the bent normal, times AO"),
    "multi-bounce": ("Multi-Bounce", "Directional ambient, with the light that bounces in creases"),
    "attenuated": ("AO-Attenuated Light", "The sun, which fades sooner where the surface is occluded"),
    "cone-shadow": ("Bent-Cone Shadow", "The sun, where it lies within the open cone about the bent normal"),
    "specular-occlusion": ("Specular Occlusion", "The sky's reflection, where the open cone lets it in"),
    "ao": ("AO", "The map's alpha"),
    "bent-normal": ("Bent Normal", "The open direction, in world space"),
    "positive": ("Positive Pass", "The surface under a sky whose color is its direction"),
    "negative": ("Negative Pass", "The surface under the opposite sky"),
}
OCCLUSIONS: Choices = {
    "none": ("No AO", "Ignore the map"),
    "plain": ("Plain AO", "Use the AO, but not the bent normal"),
    "directional": ("Directional AO", "Use the AO and the bent normal"),
    "split": ("Split Screen", "No AO, plain AO and directional AO, side by side"),
}
STRIPS = ("none", "plain", "directional")
"""The parts of a split screen, from the left."""
STUDIO_SKIES = ("city", "courtyard", "forest", "interior", "night", "studio", "sunrise", "sunset")
SKIES: Choices = {
    "world": ("Scene World", "The scene's own world, whatever its nodes"),
    **{name: (name.title(), f"Blender's {name} HDRI") for name in STUDIO_SKIES},
}


def _angle(default: float, label: str, text: str, group: str, low: float = -360, high: float = 360) -> Any:
    return option(default, label, f"{text}, in degrees", group=group, limits=(low, high), kind="angle")


def _color(default: str, label: str, text: str) -> Any:
    return option(Color.parse(default), label, text, group="Hemisphere", parse=Color.parse, kind="color")


class PreviewSettings(Settings):
    mode: str = option("combined", "Mode", "The lighting model to show", choices=MODES)
    occlusion: str = option("directional", "Occlusion", "How much of the map to use", choices=OCCLUSIONS)
    materials: bool = option(True, "Materials", "Use base color, roughness and normal maps; otherwise clay")
    live: bool = option(False, "Live", "Work out the occlusion on the GPU, with no bake")

    sky: str = option("sunset", "Sky", "Where the ambient light comes from", group="Sky", choices=SKIES)
    hdri: str = option(
        "", "HDRI", "An equirectangular image that takes the place of the sky", group="Sky", kind="file"
    )
    sky_rotation: float = _angle(-90.0, "Rotation", "How far the sky is turned about Z", "Sky")
    sky_strength: float = option(1.0, "Strength", "Multiplies the sky's light", group="Sky", limits=(0, 100))

    sun: str = option(
        "", "Lamp", "A sun lamp that gives the light's direction and color", group="Sun", kind="lamp"
    )
    sun_rotation: float = _angle(
        -30.0, "Rotation", "Where the sun stands: 0 in front, 90 on the right", "Sun"
    )
    sun_elevation: float = _angle(45.0, "Elevation", "The sun's height over the horizon", "Sun", -90, 90)
    sun_strength: float = option(
        1.0, "Strength", "The light on a surface that faces the sun", group="Sun", limits=(0, 100)
    )
    ambient_factor: float = option(
        0.1, "Ambient Factor", "The share of the sun that arrives from everywhere", group="Sun", limits=(0, 1)
    )

    attenuation: float = option(
        4.0, "Attenuation", "How much occlusion dims the sun", group="Self-Shadow", limits=(0, 16)
    )
    height_map: str = option(
        "",
        "Height Map",
        "An image whose depths dim the sun in place of the AO",
        group="Self-Shadow",
        kind="file",
    )
    softness: float = _angle(25.0, "Softness", "The blur of the bent cone's shadow", "Self-Shadow", 1, 90)

    sky_color: Color = _color("cfe0ff", "Sky Color", "The hemisphere's light from above")
    ground_color: Color = _color("6b5540", "Ground Color", "The hemisphere's light from below")
    hemisphere: float = option(
        0.2,
        "Share",
        "How much of the combined ambient light is the hemisphere's and not the sky's",
        group="Hemisphere",
        limits=(0, 1),
    )


class PictureSettings(PreviewSettings):
    mode: str = option(
        "sheet",
        "Mode",
        "The lighting model to show, or a labelled sheet of them all",
        choices={"sheet": ("Sheet", "Every mode, labelled"), **MODES},
    )
    picture_size: int = option(
        400, "Picture Size", "The side of each view in pixels", group="Camera", limits=(16, 2048)
    )
    view_rotation: float = _angle(
        25.0, "Rotation", "Where the camera stands: 0 in front, 90 on the right", "Camera"
    )
    view_elevation: float = _angle(
        18.0, "Elevation", "The camera's height over the horizon", "Camera", -90, 90
    )
