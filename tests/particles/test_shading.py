import subprocess
import sys

import numpy as np
import pytest
from directional_ao import DiraoError, expose_particles, shade_particles
from directional_ao.bake_scripts.core.geometry.directions import camera_axes
from directional_ao.bake_scripts.particles.settings import MAX_PARTICLES
from directional_ao.bake_scripts.particles.shading.views import PixelSpheres, project_view
from hypothesis import given
from hypothesis import strategies as st
from support import clouds
from support.scenes import angle_between

QUICK = {"samples": 12, "resolution": 256}


@given(st.integers(0, 999), st.integers(1, 1500), st.floats(0.003, 0.3), st.floats(0, 0.8))
def test_culling_and_spans_give_the_pixels_of_testing_every_disc(seed, count, radius, spread):
    random = np.random.default_rng(seed)
    stage = PixelSpheres.of(random.random((count, 3)), random.lognormal(np.log(radius), spread, count), 64)
    direction = random.normal(size=3)
    view = project_view(stage, camera_axes(direction / np.linalg.norm(direction)))
    x, y, depths = view.camera @ stage.points
    rows, columns = np.indices(view.buffer.shape, np.float32)[..., None]
    outside = np.hypot(columns - x, rows - y) - stage.points[3]
    at_most, at_least = (np.where(outside < margin, depths, np.inf).min(axis=2) for margin in (-1e-3, 1e-3))
    by_rank = np.full(len(view.drawn) + 1, np.inf)
    by_rank[view.ranks] = view.depths
    drawn = by_rank[view.buffer]
    assert ((at_least - 0.002 <= drawn) & (drawn <= at_most + 0.002)).all()


def test_factors_are_those_that_ovito_gives():
    ovito_3_18 = [
        1.000, 0.920, 0.757, 0.856, 1.000, 1.000, 0.655, 1.000, 1.000, 0.772, 0.638, 1.000,
        1.000, 0.948, 0.750, 0.705, 1.000, 0.967, 0.877, 1.000, 0.852, 0.957, 0.615, 1.000,
    ]  # fmt: skip
    assert shade_particles(*clouds.gas(24)) == pytest.approx(ovito_3_18, abs=0.002)


def test_a_ball_shades_a_speck_by_the_solid_angle_that_it_fills():
    exposure = expose_particles([(0, 0, 0), (2, 0, 0)], [0.05, 1], samples=600, resolution=256)
    assert exposure.ao[0] == pytest.approx((1 + np.cos(np.radians(30))) / 2, abs=0.01)
    assert angle_between(exposure.bent_normals[0], (-1, 0, 0)) < 8


@pytest.mark.parametrize("intensity", [0, 0.4, 1])
def test_a_buried_particle_darkens_by_the_intensity(intensity):
    factors = shade_particles([(0, 0, 0), (0, 0, 0)], [0.2, 1], intensity=intensity, **QUICK)
    assert factors == pytest.approx([1 - intensity, 1])


@pytest.mark.parametrize(("sky", "up"), [("upper", (0, 0, 1)), ("upper-y", (0, 1, 0))])
def test_an_upper_sky_is_not_blocked_from_below(sky, up):
    exposure = expose_particles([(0, 0, 0), np.multiply(up, 2)], 1, sky=sky, resolution=128)
    assert exposure.ao[1] == pytest.approx(1, abs=0.01)
    assert exposure.ao[0] < 0.9
    assert angle_between(exposure.bent_normals[1], up) < 3


def test_a_trajectory_does_not_flicker_when_one_particle_comes_into_the_open():
    positions, radii = clouds.crystal(300)
    moved = positions.copy()
    moved[-1] *= 2
    apart = [shade_particles(frame, radii, **QUICK) for frame in (positions, moved)]
    together = shade_particles([positions, moved], radii, **QUICK)
    assert np.abs(together[0] - together[1]).mean() < np.abs(apart[0] - apart[1]).mean() / 4


@given(st.floats(-8, 8), st.floats(-1e7, 1e7))
def test_units_and_survey_coordinates_change_nothing(power, offset):
    positions, radii = clouds.gas(100)
    scale, small = 10**power, {"samples": 4, "resolution": 128}
    moved = shade_particles((positions + offset) * scale, radii * scale, **small)
    assert moved == pytest.approx(shade_particles(positions, radii, **small), abs=0.01)


@pytest.mark.parametrize("count", [8, 2000])
def test_stray_particles_are_lit_and_leave_the_rest_as_they_were(count):
    positions, radii = clouds.gas(count)
    factors = shade_particles([*positions, (1e9, 0, 0), (0, -500, 0)], [*radii, 0.5, 0.5], **QUICK)
    assert factors[:-2] == pytest.approx(shade_particles(positions, radii, **QUICK))
    assert factors[-2:] == pytest.approx(1)


def test_a_small_distant_cluster_is_shaded_by_itself():
    positions, radii = clouds.gas(3000)
    exposure = expose_particles([*positions, (1e4, 0, 0), (1e4, 0, 0)], [*radii, 0.2, 1], **QUICK)
    assert exposure.ao[-2:] == pytest.approx([0, 1], abs=0.01)


def test_an_automatic_buffer_resolves_small_particles():
    positions = np.random.default_rng(0).uniform(0, 300, (300, 3))
    coarse, fitted = (
        expose_particles(positions, 0.7, samples=4, resolution=size).ao for size in (256, "auto")
    )
    assert coarse.std() > 0.2
    assert fitted.std() < 0.04


def test_particles_far_smaller_than_a_pixel_are_still_lit():
    assert shade_particles([(0, 0, 0), (1e4, 3e3, 1e3)], 0.01, **QUICK) == pytest.approx(1)


def test_a_few_scattered_particles_are_not_all_taken_for_strays():
    assert shade_particles(np.r_[np.eye(3), -np.eye(3)] * 10, 0.5, **QUICK) == pytest.approx(1)


@given(st.lists(st.tuples(*[st.floats(-1e6, 1e6)] * 3, st.floats(1e-6, 1e3)), min_size=1, max_size=12))
def test_factors_always_run_from_the_intensitys_floor_up_to_one(spheres):
    factors = shade_particles(np.array(spheres)[:, :3], np.array(spheres)[:, 3], samples=4, resolution=64)
    assert factors.min() >= 0.2999
    assert factors.max() == 1


def test_no_particles_and_one_particle():
    assert shade_particles([], 1).shape == (0,)
    assert shade_particles([(1, 2, 3)], 1, **QUICK) == pytest.approx([1])


def test_coincident_particles_share_the_light():
    positions, radii = clouds.gas(200)
    twice = shade_particles(np.tile(positions, (2, 1)), np.tile(radii, 2), **QUICK)
    assert twice == pytest.approx(np.tile(shade_particles(positions, radii, **QUICK), 2))
    assert shade_particles(np.ones((50_000, 3)), 1, **QUICK).min() == 1


def test_a_particle_of_no_size_takes_shadows_and_casts_none():
    exposure = expose_particles([(0, 0, 0), (0.9, 0, 0), (9, 0, 0)], [1, 0, 0])
    assert exposure.ao[0] == pytest.approx(1, abs=0.01)
    assert exposure.ao[1] < 0.6
    assert exposure.ao[2] > 0.94


@pytest.mark.parametrize(
    ("positions", "radii", "cause"),
    [
        ([(0, 0, 0), (0, np.nan, 0)], 1, "1 of 2 particles have a position that is NaN.*index 1"),
        ([(0, 0, -np.inf)], 1, "infinite"),
        ([(0, 0, 0)], np.nan, "radius that is NaN"),
        ([(0, 0, 0)], -1, "negative radius"),
        ([(0, 0, 0)], 0, "Every radius is 0"),
        ([(0, 0, 0)], [1, 2], "one for each"),
        ([(0, 0)], 1, r"\(n, 3\)"),
        ([("a", "b", "c")], 1, "numbers"),
        (np.broadcast_to(0.0, (MAX_PARTICLES + 1, 3)), 1, "limit of 200,000,000"),
    ],
)
def test_bad_input_is_refused_by_its_cause(positions, radii, cause):
    with pytest.raises(DiraoError, match=cause):
        shade_particles(positions, radii)


def test_shading_needs_no_blender():
    code = (
        "import sys, directional_ao as d; d.shade_particles([(0, 0, 0)], 1, samples=3); print(*sys.modules)"
    )
    assert "bpy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
