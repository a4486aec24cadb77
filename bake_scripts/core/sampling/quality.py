"""What each quality setting spends."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quality:
    rays: int
    """For each probe."""
    texel_rays: int
    """For each probe of the last round of refinement, which only places an edge between its neighbours."""
    tolerance: float
    """How far a cell's corners may differ before it splits."""
    unevenness: float
    """How far the normals inside a cell may stray, as a sine, before it splits."""
    relief_cells: int
    """Along the longer side of a height map's mesh."""


QUALITIES = {
    "draft": Quality(rays=8, texel_rays=4, tolerance=0.2, unevenness=0.5, relief_cells=512),
    "standard": Quality(rays=32, texel_rays=16, tolerance=0.125, unevenness=0.13, relief_cells=1024),
    "final": Quality(rays=512, texel_rays=128, tolerance=0.04, unevenness=0.05, relief_cells=2048),
}
