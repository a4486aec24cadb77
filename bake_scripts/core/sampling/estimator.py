"""Occlusion at every sample from probes at few. docs/estimator.md explains it on a page.

Each round traces some corners of a lattice, fits the noise away, and halves the cells whose error would show.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from ..common.vectors import Bools, Floats, Ints
from ..geometry.probes import ProbesAt
from ..uv.texel_map import TexelMap
from . import lattice
from .burial import fill_buried, find_buried, find_rim
from .field import Level, OcclusionField
from .local_fit import LocalFit
from .occlusion import Budget, Request, SkyReading, TracedOcclusion, Tracing, noise_variance
from .probe_graph import link_seams
from .quality import Quality
from .refinement import Estimates, FinishedRound, Grid, inherit
from .thin_occluders import ThinShadows
from .visible_error import DARKEST_SEEN, edge_errors, normal_errors, ray_share

GROWTH = 2.0
"""A cell of half the size may err this many times as much, and its probes get that many times fewer rays."""
USUAL_PROBES, EXTRA_POWER, MOST_EXTRA = 55_000, 0.6, 8
"""A first round with fewer probes has time for more rays at each, and the other way round."""
FEWEST_RAYS, FEWEST_SKY_RAYS = 16, 8
SECOND_BAKE_RAYS = 56
"""Fewer rays for the AO than this are not worth a bake of their own, and all go to the sky."""
LATER_SKY_SHARE = 0.8
"""Later rounds can lean on the earlier ones for the direction."""
ISOLATED_SKY_RAYS = 2.5
"""Times as many on a sliver or a tight curve, where neighbours cannot help with the direction."""
RESIDUAL_NOISE = 0.7
"""The residual's variance, as a share of A's from the same rays."""
FIRST_PASSES, LATER_PASSES = 4, 1
"""Of the fit. Later rounds lie where A changes fast, which a wide fit would blur."""
ALIASED_STEP = 0.25


def reconstruct(
    texel_map: TexelMap,
    normals: Floats,
    probes_at: ProbesAt,
    quality: Quality,
    find_thin_shadows: Callable[[], ThinShadows],
) -> Tracing[OcclusionField]:
    """`normals` is (3, blocks, size * size). Thin shadows are asked for only after the first rays."""
    normals, levels = normals.reshape(3, -1), []
    grid = Grid.coarsest(texel_map.blocks)
    grid.graph = link_seams(grid.graph, texel_map, grid.cells, grid.corners, grid.samples)
    known = Estimates.blank(len(grid.samples))
    wanted = free = np.ones(len(grid.samples), bool)
    extra = min((USUAL_PROBES / len(grid.samples)) ** EXTRA_POWER, MOST_EXTRA)
    quality = replace(quality, rays=quality.rays * extra, sky_rays=quality.sky_rays * max(extra / 2, 1))
    # Each round traces the `wanted` probes, and its fit may move the `free` ones.
    for depth in count():
        tolerance = quality.tolerance * GROWTH**depth
        current = _Round(grid, known, depth, quality, normals)
        yield from current.measure(wanted, probes_at)
        if grid.side == 1:
            yield from current.anti_alias(probes_at)
        measured, fitted, curvature = current.fit(free)
        if not depth:
            hidden_charts = np.setdiff1d(grid.chart, grid.chart[known.sees_sky | ~known.behind_faces])

        values = fitted.values.take(grid.corners, axis=1)
        split = forced = np.zeros(len(grid.cells), bool)
        if grid.side > 1:
            errors = edge_errors(grid.corners, fitted.values[3], curvature, current.buried)
            split, forced = current.cells_to_split(errors, values[3], tolerance, find_thin_shadows())
            values = lattice.at_true_corners(grid.blocks, grid.cells, grid.side, grid.corner_samples, values)
        levels.append(Level(grid.side, grid.cells[~split], np.ascontiguousarray(values[:, ~split])))
        if not split.any():
            break

        # Where all of a probe's cells split, the fit was too wide for it, so it starts again as measured.
        refit = free & ~current.buried
        refit[grid.corners[~split]] = False
        coarse = FinishedRound(grid, fitted, current.buried, values, errors)
        grid, parent = grid.finer(split)
        known, expected, old_rows = inherit(coarse, grid, parent, normals)
        wanted = (old_rows < 0) & ((expected > tolerance) | forced[parent])
        restarted = (old_rows >= 0) & refit[old_rows]
        known.values[:, restarted] = measured.values[:, old_rows[restarted]]
        known.variances[:, restarted] = measured.variances[:, old_rows[restarted]]
        free = wanted | restarted
    return OcclusionField(texel_map.blocks, levels, hidden_charts)


@dataclass(eq=False)
class _Round:
    grid: Grid
    known: Estimates
    depth: int
    quality: Quality
    normals: Floats

    def __post_init__(self) -> None:
        self._inherited = self.known.values.copy()
        self._sky_ao = self.known.values[3].copy()
        self._rays = np.zeros_like(self.known.variances)
        """Behind each variance; 0 where this round traced nothing."""
        self.buried = ~self.known.sees_sky

    def measure(self, wanted: Bools, probes_at: ProbesAt) -> Tracing[None]:
        """Trace at points: a patch that a solid half covers would come out half dark."""
        known, graph = self.known, self.grid.graph
        if len(rows := self.grid.in_z_order(wanted)):
            points, budget = replace(probes_at(self.grid.samples[rows]), footprints=None), self._budget(rows)
            self._record(rows, (yield Request(points, budget)), budget)
        self.buried = find_buried(
            graph, known.values[3], known.sees_sky, known.behind_faces, self.buried & ~wanted
        )
        if self.grid.side == 1:
            self.buried |= find_rim(graph, known.values[3], known.behind_faces, self.buried)

    def anti_alias(self, probes_at: ProbesAt) -> Tracing[None]:
        """Trace the texels at a visible step again, over their area."""
        ao, around = self.known.values[3], self.grid.graph.around
        steps = np.abs(ao.take(around) - ao).max(axis=0)
        wanted = (steps > ALIASED_STEP) & ~self.buried & ~self.buried.take(around).any(axis=0)
        if len(rows := self.grid.in_z_order(wanted)):
            # Only under the sky does each ray start from a place of its own.
            budget = Budget(max(self.quality.rays * GROWTH**-self.depth, FEWEST_RAYS))
            self._record(rows, (yield Request(probes_at(self.grid.samples[rows]), budget)), budget)

    def fit(self, free: Bools) -> tuple[Estimates, Estimates, Floats]:
        """The estimates as measured and as fitted, and the curvature of A."""
        visible, (residuals, ao) = self.grid.graph.among(~self.buried), np.split(self.known.values, [3])
        local_fit, passes = LocalFit(visible), LATER_PASSES if self.depth else FIRST_PASSES
        # A probe's own A would give too little variance just where its noise made it darker or more open.
        noise = noise_variance(visible.mean(ao[0]), self._rays.clip(1)) * np.float32([[RESIDUAL_NOISE], [1]])
        variances = np.where(self._rays > 0, noise, self.known.variances)
        clean_ao, ao_variance = local_fit.denoise(ao, variances[1], free, passes)

        # The residual grows with A (1 - A), so the better A also takes some of the noise out of it.
        clean, rough = (each * (1 - each) for each in (clean_ao[0], self._sky_ao))
        correction = (clean - rough) * (self._rays[0] > 0) / (visible.mean(rough).clip(0) + 0.01)
        residuals = residuals + visible.mean(residuals) * correction
        clean_residuals, residual_variance = local_fit.denoise(residuals, variances[0], free, passes)

        # Only open surface fills: a few lucky probes in deep shade must not light the rest of it.
        fillable = self.grid.graph.among(self.buried | ~self.known.behind_faces)
        values, unreached = fill_buried(fillable, np.vstack([clean_residuals, clean_ao]), self.buried)
        values[:, unreached] = (self._inherited if self.depth else self.known.values)[:, unreached]
        return (
            replace(self.known, values=np.vstack([residuals, ao]), variances=variances),
            replace(self.known, values=values, variances=np.vstack([residual_variance, ao_variance])),
            local_fit.curvature(values[3:], ao_variance),
        )

    def cells_to_split(
        self, errors: Floats, corner_ao: Floats, tolerance: float, thin: ThinShadows
    ) -> tuple[Bools, Bools]:
        """Also those among them that lie under something thin, whose shadow the corners may have missed."""
        grid, ao = self.grid, corner_ao.mean(axis=1)
        seen = ~self.buried[grid.corners].all(axis=1)
        split = seen & (errors.max(axis=0) > tolerance)
        lit = seen & (ao > DARKEST_SEEN / 3)
        rest = np.flatnonzero(lit & ~split)
        leans = lattice.unevenness(
            grid.blocks, grid.cells[rest], grid.side, grid.corner_samples[rest], self.normals
        )
        split[rest] = normal_errors(leans, ao[rest]) > tolerance
        close = thin.samples[thin.heights < grid.side / 2]
        forced = lit & lattice.holds(grid.blocks, grid.cells, grid.side, close)
        return split | forced, forced

    def _budget(self, rows: Ints) -> Budget:
        known, quality, scale = self.known, self.quality, GROWTH**-self.depth
        if self.depth:
            shares = LATER_SKY_SHARE * ray_share(known.values[3, rows])
            if quality.rays * scale < SECOND_BAKE_RAYS:
                return Budget(np.maximum(quality.rays * scale * shares, FEWEST_RAYS))
        else:
            shares = ISOLATED_SKY_RAYS ** self._isolation()[rows]

        def ao_rays(sky: SkyReading) -> Floats:
            pilot = known.values[3].copy()
            pilot[rows] = sky.ao
            nearby = self.grid.graph.mean(pilot)[rows]
            rays = np.maximum(quality.rays * scale * ray_share(nearby) * (nearby < 1), FEWEST_RAYS)
            return rays * (nearby > 0)

        return Budget(np.maximum(quality.sky_rays * shares, FEWEST_SKY_RAYS), ao_rays)

    def _record(self, rows: Ints, found: TracedOcclusion, budget: Budget) -> None:
        known = self.known
        known.values[:3, rows], known.values[3, rows] = found.sky.residuals, found.ao
        known.sees_sky[rows], known.behind_faces[rows] = found.sees_sky, found.sky.behind_faces
        self._sky_ao[rows] = found.sky.ao
        self._rays[0, rows], self._rays[1, rows] = budget.sky_rays, found.rays

    def _isolation(self) -> Floats:
        """From 0 to 1: the share of a probe's neighbours that are missing, plus how far they turn away."""
        graph, normals = self.grid.graph, self.normals.take(self.grid.samples, axis=1)
        cosines = np.einsum("ckn,cn->kn", normals.take(graph.around, axis=1), normals)
        turn = np.sqrt(np.maximum(2 - 2 * cosines.min(axis=0), 0))
        return np.minimum(1 - graph.present.mean(axis=0) + 2 * turn, 1)
