"""The form of a tracer's answers, and how far they can be trusted."""

from collections.abc import Callable, Generator
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from ..common.progress import Progress
from ..common.vectors import Bools, Floats, Ints
from ..geometry.probes import Probes

OPEN_MOMENT = 2 / 3
"""The length of the moment on an open surface."""
CONVERGENCE = 1.4
"""The variance of stratified rays falls with this power of their number; that of random ones with 1."""


class SkyReading(NamedTuple):
    """What a few rays under the direction-colored skies found at each probe."""

    residuals: Floats
    """(3, n), m - (2/3) A n. It is zero on an open surface, and so far smoother than the moment m."""
    ao: Floats
    """(n,), from the very same rays, so its noise goes with the residual's."""
    behind_faces: Bools
    """(n,), whether most of them met the back of a face."""


class TracedOcclusion(NamedTuple):
    sky: SkyReading
    ao: Floats
    """(n,), from all the rays."""
    rays: Floats
    """(n,), how many rays that is worth to `noise_variance`."""
    sees_sky: Bools
    """(n,), whether any ray got out. Under a distance limit, A can be above 0 even if none did."""
    spent: Ints
    """(n,), the rays that were shot."""


class Budget(NamedTuple):
    sky_rays: Floats | float
    """For each probe, to find the direction. A tracer rounds both numbers."""
    ao_rays: Callable[[SkyReading], Floats | float] = lambda _: 0
    """How many more each probe gets for its AO, once the first have shown how dark it is."""


class Request(NamedTuple):
    probes: Probes
    budget: Budget


_Result = TypeVar("_Result")
Tracing = Generator[Request, TracedOcclusion, _Result]
"""Work that pauses whenever it needs rays. `lockstep.trace_together` runs it."""


class Trace(Protocol):
    def __call__(self, probes: Probes, budget: Budget, progress: Progress) -> TracedOcclusion:
        """Probes that lie near each other should follow each other, so that their errors can cancel."""


def noise_variance(ao: Floats, rays: Floats | Ints | float) -> Floats:
    """The variance of A. Stratified rays err only along the outline of the open sky, hence the root."""
    counts = np.asarray(rays, np.float32)
    outline = np.sqrt(np.maximum(ao * (1 - ao), 0) + 0.1 / counts)
    return outline * (0.5 * counts**-CONVERGENCE)


def moments(residuals: Floats, ao: Floats, normals: Floats) -> Floats:
    """The moment from planes, (3, ...). A touch of the normal gives it a direction where A is 0."""
    return residuals * (ao > 0) + normals * (ao * np.float32(OPEN_MOMENT) + np.float32(1e-5))
