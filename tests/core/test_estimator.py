"""The estimator on its own, with a made-up sky whose true AO is known everywhere."""

import numpy as np
from directional_ao.bake_scripts.core.common.progress import silent
from directional_ao.bake_scripts.core.geometry.part import Part
from directional_ao.bake_scripts.core.maps.encoding import Encoding
from directional_ao.bake_scripts.core.maps.occlusion_map import OcclusionMap
from directional_ao.bake_scripts.core.sampling.estimator import reconstruct
from directional_ao.bake_scripts.core.sampling.lockstep import trace_together
from directional_ao.bake_scripts.core.sampling.occlusion import SkyReading, TracedOcclusion, noise_variance
from directional_ao.bake_scripts.core.sampling.quality import QUALITIES
from directional_ao.bake_scripts.core.sampling.thin_occluders import ThinShadows
from directional_ao.bake_scripts.core.uv.raster import coverage, spans
from directional_ao.bake_scripts.core.uv.texel_map import TexelMap
from hypothesis import given, settings
from hypothesis import strategies as st

randoms = st.integers(0, 2**32 - 1).map(np.random.default_rng)
sizes = st.sampled_from([(33, 70), (700, 500), (1024, 1024)])
RAYS = 128


def floor_map(corners, uvs, size):
    """Triangles, (n, 3, 2), that lie in the floor."""
    positions = np.float32(np.c_[corners.reshape(-1, 2), np.zeros(corners.size // 2)])
    indices = np.arange(len(positions)).reshape(-1, 3)
    normals = np.tile(np.float32([0, 0, 1]), (len(uvs), 3, 1))
    return TexelMap([Part("Floor", np.eye(4), positions, indices, indices, normals, np.float32(uvs))], *size)


def estimate(texel_map, truth, solid=False):
    """AO at the covered texels, and their UVs. Where `truth` is 0, rays meet back faces if it is `solid`."""

    def trace(probes, budget, progress):
        ao = np.float32(truth(probes.positions[:, :2]))
        sky = SkyReading(np.zeros((3, len(ao)), np.float32), ao, (ao == 0) & solid)
        return TracedOcclusion(sky, ao, np.full(len(ao), RAYS), ao > 0, np.full(len(ao), RAYS))

    normals, size = texel_map.normals(), (texel_map.width, texel_map.height)
    job = reconstruct(texel_map, normals, texel_map.probes, QUALITIES["standard"], ThinShadows)
    ((field, _),) = trace_together([job], trace, silent)
    ao = OcclusionMap(texel_map, field, normals, None, Encoding()).image(np.float32)[..., 3]
    y, x = np.nonzero(coverage(spans(texel_map.uvs, *size), *size))
    return ao[y, x], (np.c_[x, y] + 0.5) / size


@settings(max_examples=12)
@given(randoms, sizes, st.booleans())
def test_a_slope_with_a_contact_edge_is_rebuilt_on_any_triangle(random, size, solid):
    uvs, slope, cut = random.random((1, 3, 2)), random.uniform(-0.15, 0.15, 2), random.normal(size=2)

    def truth(points):
        return (0.6 + points @ slope) * ((points - uvs.mean(axis=1)) @ cut > 0)

    ao, points = estimate(floor_map(uvs, uvs, size), truth, solid)
    buried = (truth(points) == 0) & solid
    assert np.abs(ao - truth(points))[~buried].max(initial=0) < 0.03
    assert ao[buried].min(initial=1) > 0.25


@settings(max_examples=4)
@given(randoms)
def test_many_small_charts_are_about_as_clean_as_one(random):
    squares = np.indices((64, 64)).reshape(2, -1).T
    halves = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]])
    corners = ((squares[:, None, None] + halves) / 64).reshape(-1, 3, 2)
    flips = random.choice([-0.85, 0.85], (len(squares), 1, 1, 2))
    scattered = ((random.permutation(squares)[:, None, None] + 0.5 + (halves - 0.5) * flips) / 64).reshape(
        -1, 3, 2
    )
    noise = float(np.sqrt(noise_variance(np.float32(0.5), RAYS)))

    def error(uvs):
        ao, _ = estimate(floor_map(corners, uvs, (1024, 1024)), lambda at: random.normal(0.5, noise, len(at)))
        return np.sqrt(np.mean((ao - 0.5) ** 2))

    whole = error(corners)
    assert whole < noise / 2
    assert error(scattered) < 1.35 * whole
