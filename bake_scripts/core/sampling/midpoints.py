"""New probes that need no rays, because they lie halfway between two that agree.

A cell often splits for a change along one axis only, as on a rope, a plank or a moulding.
"""

import numpy as np

from ..common.vectors import Bools, Floats, Ints, dot, dot_planes
from ..uv.blocks import Blocks
from .denoising import noise_variance
from .occlusion import BURIED_AO
from .quality import Quality

AXES = ([3, 5], [1, 7])
"""The two places of `cells.neighbours` along x, and along y."""
STRICTNESS = 0.4
"""On the quality's tolerance for a whole cell."""


def find_ends(
    blocks: Blocks, normals: Floats, samples: Ints, known: Floats, around: Ints, quality: Quality, guess: bool
) -> Ints:
    """(2, probes), the rows whose mean can stand for each probe; 0 where it must be traced.

    `samples` and `around` cover all probes, and `known` only the first, which earlier rounds traced.
    A cell's centre has no known pair. With `guess` it follows the edges beside it, to be checked later.
    """
    new = slice(len(known), None)
    places, normals = np.array(blocks.texels(samples)), normals.reshape(3, -1).take(samples, axis=1)
    ends = np.zeros((2, len(samples)), np.int32)
    for along, across in (AXES, AXES[::-1]):
        pair, beside = around[along, new], around[across, new]
        centred = (2 * places[:, new] == places[:, pair].sum(axis=1)).all(axis=0)
        turn = normals[:, new] - normals[:, pair].mean(axis=1)
        between = pair.all(axis=0) & centred & (dot_planes(turn, turn) < quality.unevenness**2 / 2)

        on_edge = np.zeros(len(samples), bool)
        on_edge[new] = between & (pair < len(known)).all(axis=0)
        on_edge[on_edge] = agree(known[around[along][:, on_edge]], quality)
        in_centre = between & beside.any(axis=0) & (on_edge[beside] | (beside == 0)).all(axis=0)
        in_centre &= guess & (pair >= len(known)).any(axis=0) & ~ends[:, new].any(axis=0)
        np.copyto(ends[:, new], pair, where=on_edge[new] | in_centre)
    return ends * ~ends[0].take(ends).any(axis=0)


def agree(pairs: Floats, quality: Quality, scale: float = 1) -> Bools:
    """`pairs` is (2, n, 4)."""
    one, other = pairs
    noise = noise_variance((one + other)[:, 3] / 2, quality.rays)
    near = dot(one - other, one - other) < ((quality.tolerance * STRICTNESS) ** 2 + noise) * scale**2
    return near & ((one[:, 3] < BURIED_AO) == (other[:, 3] < BURIED_AO))
