"""The options of building a map from sky images."""

from ..bake.settings import AXES, SPACES, BakeSettings
from ..core.common.options import Settings, option, shared

BY_HAND = "Bakes Made by Hand"


class CompositeSettings(Settings):
    axes: str = option(
        "auto",
        "Axes",
        "The axes of the map",
        choices={"auto": ("Automatic", "Those of kept passes, or else Unity's"), **AXES},
    )
    flip_green: bool = shared(BakeSettings, "flip_green")
    sixteen_bit: bool = option(False, "16-bit PNG", "Write a PNG with 16 bits a channel")

    sky_space: str = option(
        "world", "Sky Space", "The space of the skies' directions", group=BY_HAND, choices=SPACES
    )
    sky_axes: str = option(
        "blender", "Sky Axes", "The axes that the skies' colors follow", group=BY_HAND, choices=AXES
    )
    color_space: str = option(
        "auto",
        "Color Space",
        "How the images store their values",
        group=BY_HAND,
        choices={
            "auto": ("Automatic", "Whichever reading makes the images physically possible"),
            "linear": ("Linear", "Non-Color or float images"),
            "srgb": ("sRGB", "Blender's default for a new 8-bit image"),
        },
    )
