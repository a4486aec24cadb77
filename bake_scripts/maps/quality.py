"""What each quality setting spends."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quality:
    lattice_rays: int
    """For each probe of the first lattice."""
    detail_rays: int
    """For each probe that refines it."""
    texel_rays: int
    """For each probe of the last round, which only has to place an edge between its neighbours."""
    tolerance: float
    """How far a cell's corners may differ before it splits."""
    unevenness: float
    """How far the normals inside a cell may stray, as a sine, before it splits."""
    sigmas: float = 3
    grow: float = 0.3

    def rays(self, side: int, first_side: int) -> int:
        return self.lattice_rays if side == first_side else self.detail_rays if side > 1 else self.texel_rays


QUALITIES = {
    "draft": Quality(16, 8, 4, 0.2, 0.6),
    "standard": Quality(32, 32, 16, 0.1, 0.4, 1.5),
    "final": Quality(512, 256, 128, 0.03, 0.15),
}
