"""Baking to a color attribute: the probes are spread over the faces."""

from functools import partial

import numpy as np

from ...core.common.vectors import Floats
from ...core.geometry.triangles import Triangles
from ...core.maps.vertex_colors import vertex_colors
from ...core.sampling.occlusion import Tracing
from ...core.sampling.quality import QUALITIES
from ..plan.map_plans import MapPlan
from .high_to_low import probes_on


def bake_vertices(plan: MapPlan) -> Tracing[Floats]:
    """(face corners, 4)"""
    (receiver,) = plan.receivers
    triangles, quality = Triangles([receiver.part]), QUALITIES[plan.settings.quality]
    colors = np.ones((len(receiver.mesh.loops), 4), np.float32)
    colors[receiver.part.corners] = yield from vertex_colors(
        triangles, partial(probes_on, triangles, receiver), quality, plan.encoding
    )
    if plan.settings.target == "vertex-occlusion":
        colors[:, :3], colors[:, 3] = 1 - colors[:, 3:], 1
    return colors
