import numpy as np
import pytest
from directional_ao.bake_scripts.core.uv.fitness import shared_texels
from directional_ao.bake_scripts.core.uv.packing import pack
from directional_ao.bake_scripts.core.uv.raster import coverage, signed_areas, spans
from directional_ao.bake_scripts.core.uv.segmentation import FaceSet
from directional_ao.bake_scripts.core.uv.unwrap import unwrap
from hypothesis import given
from hypothesis import strategies as st

seeds = st.integers(0, 2**32 - 1)
sizes = st.sampled_from([(256, 256), (512, 128), (100, 300)])


def soup(triangles):
    count = len(triangles)
    return FaceSet(triangles.reshape(-1, 3), np.arange(count).repeat(3), np.arange(3 * count).reshape(-1, 3))


def sheet(points):
    """Triangles over a grid of points, (rows, columns, 3)."""
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    return soup(np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3))


def depth(surface, width, height):
    texels = unwrap(surface, width, height).uvs[surface.triangles] * (width, height)
    return coverage(spans(texels, width, height), width, height)


@given(seeds, st.integers(1, 300), sizes)
def test_packed_boxes_lie_in_the_map_two_texels_apart(seed, count, size):
    extents = np.sort(np.random.default_rng(seed).lognormal(0, 1.5, (count, 2)))[:, ::-1]
    packing = pack(extents, *size)
    low, high = (np.rint(each * size) for each in (packing.corners, packing.corners + packing.sizes))
    assert (low >= 1).all()
    assert (high <= np.subtract(size, 1)).all()
    gaps = np.maximum(low[:, None] - high, low - high[:, None]).max(axis=2)
    assert (gaps[~np.eye(count, dtype=bool)] >= 2).all()


@given(seeds, sizes)
def test_a_crumpled_sheet_unwraps_without_overlap(seed, size):
    points = np.dstack([*np.mgrid[:10, :10], np.zeros((10, 10))])
    assert depth(sheet(points + np.random.default_rng(seed).normal(0, 0.7, points.shape)), *size).max() == 1


def test_a_spiral_ramp_does_not_cover_itself():
    angle, radius = np.meshgrid(np.linspace(0, 40, 200), [1, 1.5, 2])
    covered = depth(sheet(np.dstack([radius * np.cos(angle), radius * np.sin(angle), angle / 10])), 512, 512)
    assert covered.max() == 1
    assert covered.mean() > 0.4


def test_a_long_road_is_cut_up_to_fill_the_map():
    assert depth(sheet(np.dstack([*np.mgrid[:200, :2], np.zeros((200, 2))])), 256, 256).mean() > 0.5


@pytest.mark.parametrize("size", [(1024, 1024), (2048, 512), (512, 2048)])
def test_texels_are_square_and_even_at_any_aspect(size):
    triangles = np.random.default_rng(1).normal(size=(40, 3, 3))
    texels = unwrap(soup(triangles), *size).uvs.reshape(-1, 3, 2) * size
    flat, solid = (np.linalg.norm(each - np.roll(each, 1, axis=1), axis=2) for each in (texels, triangles))
    assert flat / solid == pytest.approx(np.median(flat / solid), rel=0.05)
    assert (signed_areas(texels) > 0).all()


def test_faces_without_area_and_duplicates_do_no_harm():
    triangle = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    surface = soup(np.array([triangle, triangle, np.zeros((3, 3)), [(0, 0, 0), (1, 0, 0), (2, 0, 0)]], float))
    assert np.isfinite(unwrap(surface, 64, 64).uvs).all()
    assert depth(surface, 64, 64).max() == 1


@given(seeds)
def test_shared_texels_are_found_exactly_when_there_are_some(seed):
    random = np.random.default_rng(seed)
    texels = random.uniform(0, 64, (4, 1, 2)) + random.uniform(-20, 20, (4, 3, 2))
    assert shared_texels(texels, 64, 64).any() == (coverage(spans(texels, 64, 64), 64, 64).max() > 1)
