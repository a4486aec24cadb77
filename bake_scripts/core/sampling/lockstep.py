"""Running several maps side by side, so that they share each call to a tracer, whose set-up is costly."""

from collections.abc import Sequence
from itertools import count
from typing import TypeVar

import numpy as np

from ..common.progress import Progress, portion
from ..common.vectors import Floats
from ..geometry.probes import Probes
from .occlusion import Budget, Request, SkyReading, Trace, TracedOcclusion, Tracing

ROUND_SHARE = 0.4
"""About what share of the remaining work is left after each round; for progress only."""

Result = TypeVar("Result")


def trace_together(
    jobs: Sequence[Tracing[Result]], trace: Trace, progress: Progress
) -> list[tuple[Result, int]]:
    """Each job's result, and the rays that it took."""
    results, rays = {}, dict.fromkeys(jobs, 0)
    answers: dict[Tracing[Result], TracedOcclusion | None] = dict.fromkeys(jobs)
    for depth in count():
        requests = {}
        for job, answer in answers.items():
            try:
                requests[job] = next(job) if answer is None else job.send(answer)
            except StopIteration as done:
                results[job] = done.value
        if not requests:
            break
        step = portion(progress, 1 - ROUND_SHARE**depth, 1 - ROUND_SHARE ** (depth + 1))
        found = dict(zip(requests, _answer(list(requests.values()), trace, step), strict=True))
        for job, each in found.items():
            rays[job] += int(each.spent.sum())
        answers = dict(found)
    return [(results[job], rays[job]) for job in jobs]


def _answer(requests: list[Request], trace: Trace, progress: Progress) -> list[TracedOcclusion]:
    counts = [len(probes.positions) for probes, _ in requests]
    spans = [slice(end - size, end) for size, end in zip(counts, np.cumsum(counts).tolist(), strict=True)]

    def joined(values: list[Floats | float]) -> Floats:
        return np.concatenate([np.broadcast_to(*pair) for pair in zip(values, counts, strict=True)])

    def ao_rays(sky: SkyReading) -> Floats:
        pairs = zip(requests, spans, strict=True)
        return joined([budget.ao_rays(_part_of(sky, span)) for (_, budget), span in pairs])

    budget = Budget(joined([each.budget.sky_rays for each in requests]), ao_rays)
    sky, ao, rays, sees_sky, spent = trace(
        Probes.joined([each.probes for each in requests]), budget, progress
    )
    return [TracedOcclusion(_part_of(sky, s), ao[s], rays[s], sees_sky[s], spent[s]) for s in spans]


def _part_of(sky: SkyReading, span: slice) -> SkyReading:
    return SkyReading(sky.residuals[:, span], sky.ao[span], sky.behind_faces[span])
