"""The form of a tracer's answers."""

from collections.abc import Callable

import numpy as np

from ..common.progress import Progress
from ..common.vectors import Bools, Floats
from ..geometry.probes import Probes

OPEN_MOMENT = 2 / 3
"""The length of the moment on an open surface."""
BURIED_AO = 1e-4
"""Under this, no ray found the sky."""
Trace = Callable[[Probes, int, Progress], Floats]
"""Given probes and the rays to spend on each, their occlusion, (n, 4): the residual and then A.

The residual is m - (2/3) A n. It is zero on an open surface, and so far smoother than the moment m.
"""


def is_contact(darker: Floats, lighter: Floats, rays: int) -> Bools:
    """Whether two neighbours' AO marks the edge of a buried place, and not just bad luck in a dark one."""
    return (darker < BURIED_AO) & (lighter > max(2.5 / rays, 0.03))


def moments(residuals: Floats, ao: Floats, normals: Floats) -> Floats:
    """The moment from planes, (3, ...). A touch of the normal gives it a direction where A is 0."""
    return residuals * (ao > 0) + normals * (ao * np.float32(OPEN_MOMENT) + np.float32(1e-5))
