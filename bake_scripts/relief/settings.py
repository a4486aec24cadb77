"""The options of a relief bake."""

from ..bake.settings import BakeSettings
from ..core.common.options import Settings, option, shared


class ReliefShape(Settings):
    depth: float = option(
        0.05, "Depth", "The height from black to white, as a share of the map's width", limits=(0, 10)
    )
    edges: str = option(
        "auto",
        "Edges",
        "What lies beyond the height map's edges",
        choices={
            "auto": ("Automatic", "Tile, unless opposite edges do not meet"),
            "tile": ("Tile", "The same relief again"),
            "mirror": ("Mirror", "Its mirror image, for terrain that does not tile"),
        },
    )


class ReliefSettings(ReliefShape):
    quality: str = shared(BakeSettings, "quality")
    flip_green: bool = shared(BakeSettings, "flip_green")
    format: str = shared(BakeSettings, "format")
    device: str = shared(BakeSettings, "device")
