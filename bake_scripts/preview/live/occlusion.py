"""Directional AO with no bake: each pixel counts the parallel lights that reach it, a few at a time."""

import math
import time
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, product

import numpy as np
from gpu.types import GPUTexture

from ...bake.settings import BakeSettings
from ...core.common.vectors import Floats, length
from ...core.geometry.directions import fibonacci_sphere
from ..drawing.camera import View
from ..drawing.device import RenderTarget
from ..drawing.lighting import Lighting
from .depth_maps import TILES, DepthMaps, light_matrix
from .gathering import Gatherer, GroupRegion
from .occluder_groups import CUBE, LiveGroup

LIGHT_COUNT, MAP_SIZE = 512, 1024
DRAFT_MAP_SIZE = 256
DRAFT_SECONDS = 0.05
"""Where each object is its own group, the smaller ones wait for a later frame after this long."""
MOST_STEPS = 16
"""The most steps between two checks of the time. Each check has to wait for the GPU."""

Steps = Iterator[RenderTarget]
"""Each is one depth map or one pass over the pixels, and yields what it has drawn into."""


@cache
def all_lights() -> Floats:
    """(n, 4): the direction, and the alpha that stops it.

    Each is the farthest from those before it, so that an unfinished picture is lit evenly too.
    """
    directions = fibonacci_sphere(LIGHT_COUNT)
    order, nearest = [0], directions @ directions[0]
    for _ in range(LIGHT_COUNT - 1):
        order.append(int(nearest.argmin()))
        nearest = np.maximum(nearest, directions @ directions[order[-1]])
    return np.c_[directions, _thresholds(LIGHT_COUNT)][order]


def _thresholds(count: int) -> Floats:
    """An irrational step along the spiral gives each part of the sky every value."""
    return (np.arange(count) + 0.5) * math.sqrt(3) % 1


class Live:
    """The occlusion of one view. Its GPU memory goes when it does."""

    def __init__(self, view_size: tuple[int, int]) -> None:
        self.view_size = view_size
        self.converged = True
        self._gatherer = Gatherer(view_size)
        self._maps = DepthMaps(DRAFT_MAP_SIZE), DepthMaps(MAP_SIZE)
        self._steps: Steps = iter(())

    @property
    def sums(self) -> list[GPUTexture]:
        return self._gatherer.sums.colors

    def restart(
        self, groups: Sequence[LiveGroup], view: View, lighting: Lighting, settings: BakeSettings
    ) -> None:
        """Draw a first picture, because the view or the scene has changed."""
        regions = self._gatherer.restart(groups, view, lighting)
        self._steps = _Work(self._gatherer, settings).steps(regions, *self._maps)
        self.converged = not regions
        deadline = time.perf_counter() + DRAFT_SECONDS
        for draft in islice(self._steps, len(regions)):
            draft.wait()
            if time.perf_counter() > deadline:
                break

    def refine(self, seconds: float = math.inf) -> None:
        """Go on for about that long, and for one step at least."""
        deadline, count = time.perf_counter() + seconds, 1
        while count and not self.converged:
            began = time.perf_counter()
            drawn = list(islice(self._steps, count))
            self.converged = len(drawn) < count
            for target in drawn[-1:]:
                target.wait()
            now = time.perf_counter()
            fitting = count * (deadline - now) / max(now - began, 1e-6)
            count = int(np.clip(fitting, 0, min(2 * count, MOST_STEPS)))


class _Work:
    """Apart from `Live`, so that unfinished steps do not keep it, and its memory, alive."""

    def __init__(self, gatherer: Gatherer, settings: BakeSettings) -> None:
        self._gatherer, self._settings = gatherer, settings

    def steps(self, regions: Sequence[GroupRegion], draft_maps: DepthMaps, maps: DepthMaps) -> Steps:
        for region in regions:  # a draft is one step
            lights = _draft_lights(region.group)
            *_, sums = self._add_lights(region, [region.group.receiver_box], lights, draft_maps, replace=True)
            yield sums
        survey = self._gatherer.survey()
        framed = []
        for region in regions:
            framed.append((region, _frames(region.group, survey[survey[:, 3] == region.number, :3])))
            yield self._gatherer.sums
        for first, (region, frames) in product(range(0, LIGHT_COUNT, TILES), framed):
            count = TILES // len(frames)
            for start in range(first, first + TILES, count):
                lights = all_lights()[start : start + count]
                yield from self._add_lights(region, frames, lights, maps, replace=start == 0)

    def _add_lights(
        self, region: GroupRegion, frames: list[Floats], lights: Floats, maps: DepthMaps, replace: bool
    ) -> Steps:
        group = region.group
        maps.atlas.clear()
        for tile, (light, box) in enumerate(product(lights, frames)):
            if light[2] < 0 and group.over_ground:
                continue
            matrix = light_matrix(light[:3], box, group.whole_box)
            threshold = float(light[3]) if self._settings.cutouts else None
            maps.draw(tile, matrix, group.occluders, threshold, self._settings.ignore_backfaces)
            yield maps.atlas
        self._gatherer.gather(region, maps, lights[:, :3], len(frames), replace)
        yield self._gatherer.sums


def _draft_lights(group: LiveGroup) -> Floats:
    """The corners of a tetrahedron, or of a cube if the lower ones need no map: four maps either way."""
    corners = CUBE if group.over_ground else CUBE[CUBE.prod(axis=1) > 0]
    return np.c_[corners / math.sqrt(3), _thresholds(len(corners))]


def _frames(group: LiveGroup, seen: Floats) -> list[Floats]:
    """The boxes that each light's maps hold. In a large scene, a close-up keeps contact shadows."""
    if len(seen) > 16:
        centre = np.median(seen, axis=0)
        reach = np.percentile(np.abs(seen - centre), 75, axis=0) * 1.5
        if 0 < length(reach) * 4 < length(np.ptp(group.receiver_box, axis=0)):
            return [centre + CUBE * reach, group.receiver_box]
    return [group.receiver_box]
