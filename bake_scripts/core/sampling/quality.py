"""What each quality setting spends."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quality:
    rays: float
    """For the AO of a half-open probe of the first round."""
    sky_rays: float
    """For its direction."""
    tolerance: float
    """The error that a cell of the first round may be expected to have, in 8-bit sRGB levels."""
    relief_cells: int
    """Along the longer side of a height map's mesh."""


QUALITIES = {
    "draft": Quality(rays=24, sky_rays=6, tolerance=12, relief_cells=512),
    "standard": Quality(rays=144, sky_rays=14, tolerance=4.4, relief_cells=1024),
    "high": Quality(rays=600, sky_rays=23, tolerance=1.5, relief_cells=2048),
    "final": Quality(rays=2048, sky_rays=112, tolerance=0.8, relief_cells=2048),
}
