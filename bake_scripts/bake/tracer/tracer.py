"""Asking Cycles about probes: a few rays under the sky for the direction, then many cheap ones for the AO."""

from contextlib import ExitStack

import numpy as np

from ...blender.data.scratch import Scratch
from ...blender.occluders.occluder import OccluderSet
from ...core.common.progress import Progress, portion, silent
from ...core.common.vectors import Bools, Floats, Ints, dot_planes
from ...core.geometry.probes import Probes
from ...core.sampling.occlusion import CONVERGENCE, Budget, SkyReading, TracedOcclusion, noise_variance
from .devices import Device
from .probe_baker import ProbeBaker
from .skies import AMOUNTS, ROUNDING, SKY, SKY_AND_COUNTS, RayLimit, read_sky, share_above_face

RUN = 16
"""Probes that follow each other, whose sky rays together are enough to show that something is absent."""
SKY_COST = 3
"""A ray under the sky takes as long as this many of the AO node, so a probe gets that many times fewer."""
BURIED_AO = 0.4
"""A buried probe that is lighter than this would leave no stitch, so it is not worth finding."""


class Tracer(ExitStack):
    """Cycles is set up again only when the occluders change."""

    def __init__(self, device: Device) -> None:
        super().__init__()
        self.device = device
        self._current: dict[OccluderSet, ProbeBaker] = {}

    def trace(
        self,
        occluders: OccluderSet,
        limit: RayLimit,
        probes: Probes,
        budget: Budget,
        progress: Progress = silent,
    ) -> TracedOcclusion:
        if probes.turned is not None:
            traced = self.trace(occluders, limit, probes.from_behind(probes.turned), budget, progress)
            normals, residuals = probes.normals.T * probes.turned, traced.sky.residuals
            residuals -= 2 * dot_planes(residuals, normals) * normals
            return traced
        if occluders not in self._current:
            self.close()
            self._current = {occluders: ProbeBaker(occluders, self.device, self.enter_context(Scratch()))}
        baker, count = self._current[occluders], len(probes.positions)
        baker.load(probes, limit)
        fades = limit.distance is not None and limit.falloff != "none"

        sky_rays = _powers_of_two(np.broadcast_to(budget.sky_rays, count))
        # The fewest rays set the size of every pixel, and pixels cost time too.
        sky_rays = np.maximum(sky_rays, np.sort(sky_rays)[count // 4])
        whole_rays = occluders.all_solid and not fades
        sky, filtered = _read_skies(baker, probes, sky_rays, whole_rays, portion(progress, 0, 0.4))

        # The AO node knows neither cutouts nor falloff, so probes that met either stay under the sky.
        wanted = np.broadcast_to(budget.ao_rays(sky), count)
        shaded = _anywhere_in_run(sky.ao < 1)
        needs_sky = shaded if fades else _anywhere_in_run(filtered)
        rays = np.where(needs_sky, _powers_of_two(wanted / SKY_COST), _node_counts(wanted)) * (wanted > 0)
        ao = np.zeros(count, np.float32)
        if len(chosen := np.flatnonzero(rays * ~needs_sky)):
            clear = baker.with_ao_node(chosen, rays[chosen], portion(progress, 0.4, 0.7))
            ao[chosen] = _node_ao(clear, share_above_face(probes)[chosen], rays[chosen], ~shaded[chosen])
        if len(chosen := np.flatnonzero(rays * needs_sky)):
            found = baker.under_sky(AMOUNTS, chosen, rays[chosen], portion(progress, 0.7, 1))
            ao[chosen] = found[0] / np.maximum(found[4], 1e-6)

        sees_sky = (ao > ROUNDING) | (sky.ao > ROUNDING)
        # Under a limit, light also comes from the far end of a solid that a probe is buried in.
        doubtful = sky.behind_faces & ~filtered & (np.where(rays, ao, sky.ao) < BURIED_AO)
        if limit.distance and len(chosen := np.flatnonzero(doubtful)):
            sees_sky[chosen] = (
                baker.with_ao_node(chosen, _node_counts(sky_rays[chosen]), silent, limited=False) > 0
            )
        own, more = (each.astype(np.float32) ** CONVERGENCE for each in (sky_rays, rays))
        ao += (sky.ao - ao) * (own / (own + more))
        return TracedOcclusion(sky, ao, (own + more) ** (1 / CONVERGENCE), sees_sky, rays + sky_rays)


def _read_skies(
    baker: ProbeBaker, probes: Probes, rays: Ints, whole_rays: bool, progress: Progress
) -> tuple[SkyReading, Bools]:
    """Also which probes got light through a surface. With `whole_rays`, none gets out in part."""
    every = np.arange(len(rays))
    found = baker.under_sky(SKY_AND_COUNTS if whole_rays else SKY, every, rays, portion(progress, 0, 0.5))
    positive, (light, counted, backfaces) = found[:3], found[3:]
    filtered = np.zeros_like(light)
    if not whole_rays:
        light, filtered, backfaces = baker.under_sky(AMOUNTS, every, rays, portion(progress, 0.5, 1))[:3]
    return read_sky(positive, light, counted, backfaces, probes), filtered > ROUNDING


def _node_ao(clear: Floats, above: Floats, rays: Ints, is_open: Bools) -> Floats:
    """The node's rays below the face hit it, and their number varies. That must not speckle an open ball."""
    noise = np.sqrt(noise_variance(above, rays)) * (above < 1 - 1e-6)
    return np.where(is_open & (clear > above - 4 * noise), 1, np.minimum(clear / above, 1))


def _anywhere_in_run(flags: Bools) -> Bools:
    runs = np.logical_or.reduceat(flags, np.arange(0, len(flags), RUN))
    return runs.repeat(RUN)[: len(flags)]


def _powers_of_two(rays: Floats) -> Ints:
    return 1 << np.rint(np.log2(np.maximum(rays, 1))).astype(np.int64)


def _node_counts(rays: Floats | Ints) -> Ints:
    """The nearest of 8, 12, 16, 24, 32 and so on. Each count needs a material, and these stratify well."""
    halves = np.rint(2 * np.log2(np.maximum(rays, 8))).astype(np.int64)
    return (2 + halves % 2) << (halves // 2 - 1)
