"""A small sparse least-squares solver, for stitching seams and fitting vertex colours."""

import numpy as np

from ..common.threads import in_chunks
from ..common.vectors import Floats, Ints


def solve(unknowns: Ints, factors: Floats, wanted: Floats, stiffness: Floats, rounds: int) -> Floats:
    """The x, (channels, count), that minimises |sum(factors * x[unknowns]) - wanted|² + stiffness * x².

    `unknowns` and `factors` are (terms, equations), `wanted` is (channels, equations) and `stiffness`,
    which must be positive, is (count,). Uses preconditioned conjugate gradients.
    """
    flat = unknowns.ravel()

    def spread(errors: Floats, weights: Floats = factors) -> Floats:
        return np.bincount(flat, (weights * errors).ravel(), len(stiffness)).astype(np.float32)

    scale = 1 / (spread(factors) + stiffness)

    def solve_channel(channel: Floats) -> Floats:
        x, remaining = np.zeros(len(stiffness), np.float32), spread(channel)
        direction = remaining * scale
        error = (remaining * direction).sum()
        for _ in range(rounds):
            if error < 1e-14:
                break
            image = spread((factors * direction.take(unknowns)).sum(axis=0)) + stiffness * direction
            step = error / (direction * image).sum()
            x += step * direction
            remaining -= step * image
            error, previous = (remaining * remaining * scale).sum(), error
            direction = remaining * scale + error / previous * direction
        return x

    solved = in_chunks(
        lambda chunk: [solve_channel(each) for each in wanted[chunk]], len(wanted), flat.size + 1
    )
    return np.concatenate(solved)
