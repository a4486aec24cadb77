"""Which maps are traced together. Cycles sets up the whole scene at every call, however few its probes."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...core.common.vectors import Floats, bounding_box, length, transform_points
from .map_plans import MapPlan

MOST_TEXELS, MOST_PROBES = 2048**2, 1 << 18
"""So a batch takes no more memory than one large map."""
FIRST_PROBES = 256**2
WIDEST = 8192
"""A batch's box, in texels of its finest map. In a wider one, rounding would move a probe visibly."""


def in_batches(maps: Sequence[MapPlan]) -> Iterator[list[MapPlan]]:
    batch: list[MapPlan] = []
    box: Floats = np.empty((0, 3))
    load, finest = 0.0, np.inf
    for plan in maps:
        own_load, own_box = _load(plan), _box(plan)
        texel = _diagonal(own_box) / max(plan.settings.size)
        load, box, finest = load + own_load, bounding_box(np.r_[box, own_box]), min(finest, texel)
        if batch and (load > 1 or _diagonal(box) > WIDEST * finest):
            yield batch
            batch, load, box, finest = [], own_load, own_box, texel
        batch.append(plan)
    yield batch


def _load(plan: MapPlan) -> float:
    """The share of a batch that it fills."""
    if plan.settings.target != "texture":
        return max(FIRST_PROBES, 3 * len(plan.receivers[0].part.corners)) / MOST_PROBES
    texels = plan.settings.size.width * plan.settings.size.height
    return max(texels / MOST_TEXELS, min(texels, FIRST_PROBES) / MOST_PROBES)


def _box(plan: MapPlan) -> Floats:
    parts = [each.part for each in plan.receivers]
    return bounding_box(np.concatenate([transform_points(each.positions, each.matrix) for each in parts]))


def _diagonal(box: Floats) -> float:
    return float(length(box[1] - box[0]))
