"""One frame of particles, and what stands in for the radii and colours that it lacks."""

from dataclasses import dataclass, field

import numpy as np

from ..core.common.vectors import Floats, Ints, length
from .elements import species_color, species_radius

STATISTICS_SAMPLE = 50_000
"""How many particles are enough to estimate a spacing or a size from."""
PLAIN_COLOR = (0.8, 0.8, 0.8)
NEIGHBOUR = 6  # half the way to this one closes a lattice, and nearly closes a scanned surface
PROBES = 101


@dataclass(frozen=True)
class Species:
    names: list[str]
    """Chemical symbols, or a simulation's own type names."""
    indices: Ints
    """(n,) into `names`."""


@dataclass(frozen=True)
class Cloud:
    positions: Floats
    """(n, 3)"""
    radii: Floats | None = None
    colors: Floats | None = None
    """(n, 3) from 0 to 1, before any shading."""
    species: Species | None = None
    lattice: Floats | None = None
    """(3, 3) the simulation cell's edge vectors, one to a row."""
    notes: list[str] = field(default_factory=list)

    def colors_or_defaults(self) -> Floats:
        if self.colors is not None:
            return self.colors
        if self.species is None:
            return np.broadcast_to(np.float32(PLAIN_COLOR), self.positions.shape)
        colors = np.array([species_color(name) for name in self.species.names], np.float32)
        return colors.reshape(-1, 3)[self.species.indices]

    def known_radii(self) -> Floats | None:
        """Its own, or its elements'. Atoms of no element take the median of the others."""
        if self.radii is not None and self.radii.any():
            return self.radii
        radii = np.array([species_radius(name) for name in self.species.names] if self.species else [])
        if self.species is None or not radii.any():
            return None
        return np.where(radii > 0, radii, np.median(radii[radii > 0]))[self.species.indices]


def radius_from_spacing(positions: Floats) -> float:
    """A radius at which typical neighbours touch."""
    count = len(positions)
    if count < 2:
        return 1.0
    probes = positions[np.random.default_rng(0).choice(count, min(count, PROBES), replace=False)]
    sample = positions[:: count // STATISTICS_SAMPLE + 1]
    xs = np.ascontiguousarray(positions[:, 0])
    spacings = []
    for probe in probes:
        at_most = _neighbour_distance(sample, probe) * 1.001
        nearby = (xs >= probe[0] - at_most) & (xs <= probe[0] + at_most)
        spacings.append(_neighbour_distance(positions[nearby], probe))
    return float(np.median(spacings)) / 2 or 1.0


def _neighbour_distance(points: Floats, probe: Floats) -> float:
    distances = length(points - probe)
    distances = distances[distances > 0]
    rank = min(NEIGHBOUR, len(distances)) - 1
    return float(np.partition(distances, rank)[rank]) if len(distances) else 0.0
