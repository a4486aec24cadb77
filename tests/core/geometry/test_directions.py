import numpy as np
import pytest
from directional_ao.bake_scripts.core.geometry.directions import fibonacci_sphere
from hypothesis import given
from hypothesis import strategies as st


@given(st.integers(1, 2000))
def test_directions_are_unit_vectors(count):
    assert np.linalg.norm(fibonacci_sphere(count), axis=1) == pytest.approx(np.ones(count))


@pytest.mark.parametrize("normal", [(0, 0, 1), (1, 0, 0), (0, -0.6, 0.8)])
def test_the_mean_cosine_over_the_sphere_is_a_quarter_from_any_side(normal):
    assert (fibonacci_sphere(256) @ normal).clip(0).mean() == pytest.approx(0.25, abs=0.002)
