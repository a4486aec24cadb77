import numpy as np
from directional_ao.bake_scripts.core.geometry.alpha_trimming import summed_areas, trim
from directional_ao.bake_scripts.core.images.filtering import sample
from directional_ao.bake_scripts.core.uv.raster import signed_areas
from hypothesis import given
from hypothesis import strategies as st


@given(st.integers(0, 2**32 - 1), st.floats(0, 0.003), st.floats(0.5, 3))
def test_whatever_reads_a_solid_texel_is_kept_once_and_keeps_its_side(seed, density, spread):
    random = np.random.default_rng(seed)
    solid, uvs = random.random((48, 80)) < density, (random.random((1, 3, 2)) - 0.5) * spread + 0.5
    _, pieces = trim(uvs, summed_areas(solid), depth=4)
    points = random.dirichlet((1, 1, 1), 2000)
    holders = (points @ np.linalg.inv(pieces) >= 0).all(axis=2).sum(axis=0)
    reads = sample(solid[None].astype(float), *(points @ uvs[0]).T)[0] > 0
    assert (holders[reads] == 1).all()
    assert holders.max() <= 1
    assert (signed_areas(pieces[..., 1:]) > 0).all()
