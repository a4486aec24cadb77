"""Telling probes inside another solid, which are never seen, from those in real shade."""

import numpy as np

from ..common.vectors import Bools, Floats
from ..geometry.topology import components
from .probe_graph import ProbeGraph

DIM_AO = 0.07
"""Up to here, whether a probe sees the sky is a matter of luck."""
LUCKY_PROBES = 2
"""A region is real shade if this many probes see the sky, apart from those on its rim, which may straddle."""
RIM_AO, RIM_STEP = 0.04, 0.15
NEARNESS = np.float32([0.25, 1, 0.25, 1, 1, 0.25, 1, 0.25])[:, None]
"""The weight of each neighbour in a fill. Diagonal ones count less."""


def find_buried(graph: ProbeGraph, ao: Floats, sees_sky: Bools, behind_faces: Bools, known: Bools) -> Bools:
    """The probes that see no sky and mostly the backs of faces. An earlier round found those `known`.

    In deep shade all of one probe's rays can miss the sky by chance, so a connected region decides together.
    A region that borders on no open surface bleeds into none, and is left as it is.
    """
    enclosed = behind_faces & (~sees_sky | (ao < DIM_AO))
    members = np.flatnonzero(enclosed)
    if not len(members):
        return enclosed
    around = graph.around[:, members]
    linked, rank = enclosed.take(around[4:]), np.cumsum(enclosed) - 1
    region = components(len(members), np.nonzero(linked)[1], rank[around[4:][linked]])
    on_rim = ~behind_faces.take(around).all(axis=0)
    is_shade = np.bincount(region, sees_sky[members] & ~on_rim) >= LUCKY_PROBES
    bleeds = np.bincount(region, on_rim | known[members]) > 0
    enclosed[members] = (bleeds & ~is_shade)[region] & (~sees_sky[members] | (ao[members] < RIM_AO))
    return enclosed | known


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
