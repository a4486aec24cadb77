"""Whether one map can be baked on a UV layout."""

from dataclasses import dataclass

import numpy as np

from ..common.vectors import Floats, Ints
from ..geometry.topology import hash_rows
from .raster import signed_areas, spans
from .udim import OVERSHOOT, UDIM_COLUMNS, UDIM_ROWS, tiles_of, udim_numbers

GRID = (256, 1024)
SAMPLES_PER_TRIANGLE = 100
"""Overlap is sampled this finely whatever the map's size, so that every size gets the same verdict."""
MAX_STRAY = 1e-4
MAX_OVERLAP = 2e-3
MAX_STARVED = 0.02
"""A layer is unfit if more of the surface's area lies outside its tile, overlaps, or is starved."""
MAX_FORCED_STRAY = 0.05
STARVED_DENSITY = 1 / 100
"""A face is starved of texels under this share of the mean density, which is a tenth of the resolution."""
MIN_COVERAGE = 0.02


@dataclass(frozen=True, eq=False)
class Layout:
    """The triangles of one texture set."""

    uvs: Floats
    """(triangles, 3, 2)"""
    areas: Floats
    """(triangles,), in the world."""
    vertices: Ints
    """(triangles, 3), equal where corners meet."""
    tiled_textures: bool | None = None
    """Whether its materials' images are UDIM sets; None if there are no images."""


@dataclass(frozen=True)
class Verdict:
    udim: bool = False
    outside: float = 0.0
    """The share of the surface that no map would hold."""
    fault: str = ""
    """Completes "UV layer X ..."; empty if it is fit."""
    home: tuple[float, ...] | None = None
    """The tile of a forced layer that has a few strays, which `outside` measures, and which are left out."""
    only_small: bool = False
    """Its one fault is how little of the map it uses."""


def percent(share: float | np.floating) -> str:
    return f"{share:.0%}" if share >= 0.01 else f"{max(share, 0.001):.1%}"


def judge(layout: Layout, forced: bool = False) -> Verdict:
    """For a `forced` layer, only whether its faces lie in tiles."""
    shares = layout.areas / max(layout.areas.sum(), np.finfo(float).tiny)
    if not np.isfinite(layout.uvs).all():
        broken = ~np.isfinite(layout.uvs).all(axis=(1, 2))
        return Verdict(outside=max(shares[broken].sum(), MAX_STRAY), fault="has NaN coordinates")
    tiles = tiles_of(layout.uvs)
    local = layout.uvs - tiles[:, None]
    straddles = (np.abs(local - 0.5) > 0.5 + OVERSHOOT).any(axis=(1, 2))
    several = bool((tiles != tiles[0]).any())
    udim = several and _is_udim(layout, tiles)
    if shares[straddles].sum() > MAX_STRAY or (
        several and not udim and _overlap(local, shares) > MAX_OVERLAP
    ):
        if forced and (verdict := _with_strays(layout.uvs, shares, tiles, udim)):
            return verdict
        outside = shares[straddles | tiles.any(axis=1)].sum()
        return Verdict(
            outside=max(outside, MAX_STRAY), fault=f"lies outside 0-1 on {percent(outside)} of the surface"
        )
    if forced:
        return Verdict(udim)
    fault = _fault(local, shares, udim_numbers(tiles) if udim else None)
    if not fault and (used := np.abs(signed_areas(local)).sum()) < MIN_COVERAGE:
        return Verdict(udim, fault=f"uses only {percent(used)} of the map", only_small=True)
    return Verdict(udim, fault=fault)


def _with_strays(uvs: Floats, shares: Floats, tiles: Floats, udim: bool) -> Verdict | None:
    """None if too much lies outside. Of a face that reaches over the edge, only that part counts."""
    known, tile = np.unique(tiles, axis=0, return_inverse=True)
    home = known[np.bincount(tile.ravel(), shares).argmax()]
    weights = np.array([(a, b, 3 - a - b) for a in range(4) for b in range(4 - a)]) / 4 + 1 / 12
    points = weights @ (uvs - (tiles[:, None] if udim else home))
    outside = float(shares @ (np.abs(points - 0.5) > 0.5).any(axis=2).mean(axis=1))
    if outside > MAX_FORCED_STRAY:
        return None
    return Verdict(udim, outside, home=None if udim else tuple(home))


def _fault(uvs: Floats, shares: Floats, numbers: Ints | None) -> str:
    covered = np.abs(signed_areas(uvs))
    if (overlap := _overlap(uvs, shares, numbers)) > MAX_OVERLAP:
        return f"overlaps itself on {percent(overlap)} of the surface"
    if (collapsed := shares[covered == 0].sum()) > MAX_OVERLAP:
        return f"has no area on {percent(collapsed)} of the surface"
    if (starved := shares[covered < shares * covered.sum() * STARVED_DENSITY].sum()) > MAX_STARVED:
        return f"gives next to no texels to {percent(starved)} of the surface"
    return ""


def _is_udim(layout: Layout, tiles: Floats) -> bool:
    if (tiles < 0).any() or (tiles >= (UDIM_COLUMNS, UDIM_ROWS)).any():
        return False
    if layout.tiled_textures is not None:
        return layout.tiled_textures
    numbers = udim_numbers(tiles)
    return not (_has_mirrored_tile(layout.uvs, numbers) or _is_one_sheet(layout, numbers))


def _has_mirrored_tile(uvs: Floats, numbers: Ints) -> bool:
    """Game artists move a mirrored half one tile over, where it shares the other half's texels."""
    totals = np.bincount(numbers, signed_areas(uvs))
    totals = totals[totals != 0]
    return bool(np.isclose(totals[totals > 0, None], -totals[totals < 0], rtol=1e-3).any())


def _is_one_sheet(layout: Layout, numbers: Ints) -> bool:
    """A tiling surface runs on from tile to tile, where a UDIM set has seams."""
    corners = hash_rows(layout.uvs, layout.vertices)
    in_tiles = corners + numbers[:, None].astype(np.uint64)
    return len(np.unique(numbers)) > 2 and len(np.unique(in_tiles)) > len(np.unique(corners))


def _overlap(uvs: Floats, shares: Floats, numbers: Ints | None = None) -> float:
    """The share of the surface that lies on texels which another face has too."""
    covered = np.abs(signed_areas(uvs))
    tiles, area = 1 if numbers is None else len(np.unique(numbers)), max(float(covered.sum()), 1e-6)
    depth = max(1.0, area / tiles)  # heavy overlap shows on a coarse grid too, which is faster
    grid = int(np.clip(np.sqrt(SAMPLES_PER_TRIANGLE * len(uvs) / area), *GRID) / np.sqrt(depth)) + 1
    texels = shared_texels(uvs * grid, grid, grid, numbers)
    return float(shares @ np.minimum(texels / np.maximum(covered * grid**2, 1), 1))


def shared_texels(uvs: Floats, width: int, height: int, sheets: Ints | None = None) -> Floats:
    """For triangles in texels, about how many of each one's texels another on the same sheet covers."""
    runs = spans(uvs, width, height)
    rows = runs.y.astype(np.int64) + (
        0 if sheets is None else sheets[runs.triangle].astype(np.int64) * height
    )
    order = np.argsort(rows * width + runs.start, kind="stable")
    start, stop = ((rows * width + column)[order] for column in (runs.start, runs.stop))
    shared = np.zeros(len(order))
    shared[1:] = (np.minimum(np.maximum.accumulate(stop)[:-1], stop[1:]) - start[1:]).clip(0)
    shared[:-1] = np.maximum(shared[:-1], np.minimum(stop[:-1], stop[1:]) - start[1:])
    return np.bincount(runs.triangle[order], shared, len(uvs))
