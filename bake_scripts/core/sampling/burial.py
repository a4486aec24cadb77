"""Telling probes inside another solid, which are never seen, from those in real shade."""

import numpy as np

from ..common.vectors import Bools, Floats
from ..geometry.topology import components
from .probe_graph import ProbeGraph

DIM = 0.03
LEAKY_SHARE = 0.02
"""A dim region is real shade, as under a single-sided roof, if more of its probes than this see the sky."""
GRAZING_PROBES = 2
"""So many more may do so, because they lie on a solid's very surface."""
RIM_AO, RIM_STEP = 0.05, 0.15
NEARNESS = np.float32([0.25, 1, 0.25, 1, 1, 0.25, 1, 0.25])[:, None]


def find_buried(graph: ProbeGraph, ao: Floats, sees_sky: Bools, behind_faces: Bools) -> Bools:
    """The probes that see no sky and mostly the backs of faces.

    In deep shade all of one probe's rays can miss the sky by chance, so a connected region decides together.
    """
    enclosed = behind_faces & (~sees_sky | (ao < DIM))
    members = np.flatnonzero(enclosed)
    if not len(members):
        return enclosed
    around = graph.around[4:, members]
    linked, rank = enclosed.take(around), np.cumsum(enclosed) - 1
    region = components(len(members), np.nonzero(linked)[1], rank[around[linked]])
    leaky = np.bincount(region, sees_sky[members]) > GRAZING_PROBES + LEAKY_SHARE * np.bincount(region)
    enclosed[members] = ~leaky[region]
    return enclosed


def find_rim(graph: ProbeGraph, ao: Floats, behind_faces: Bools, buried: Bools) -> Bools:
    """Among probes a texel apart, those on a solid's very surface, or just inside a shell with gaps.

    Light falls by a step where a face cuts the surface. Under a roof or a leaf it falls gradually.
    """
    lightest = np.where(behind_faces, 0, ao).take(graph.around).max(axis=0)
    on_a_solid = buried.take(graph.around).any(axis=0)
    return behind_faces & (on_a_solid | (ao < RIM_AO)) & (lightest > ao + RIM_STEP)


def fill_buried(graph: ProbeGraph, values: Floats, buried: Bools) -> tuple[Floats, Bools]:
    """Give buried probes the values, (channels, probes), of the nearest visible ones. Also, who got none."""
    values, empty, waiting = values.copy(), buried.copy(), np.flatnonzero(buried)
    around = graph.around[:, waiting]
    while len(waiting):
        known = ~empty.take(around)
        reached = known.any(axis=0)
        if not reached.any():
            break
        front, weights = waiting[reached], known[:, reached] * NEARNESS
        offers = values.take(around[:, reached], axis=1) * weights
        values[:, front] = offers.sum(axis=1) / weights.sum(axis=0)
        empty[front], waiting, around = False, waiting[~reached], around[:, ~reached]
    return values, empty
