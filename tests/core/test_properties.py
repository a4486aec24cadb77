"""Facts that hold for any input."""

import numpy as np
import pytest
from directional_ao.bake_scripts.core.geometry.least_squares import solve
from directional_ao.bake_scripts.core.geometry.topology import components
from directional_ao.bake_scripts.core.images.padding import pad
from directional_ao.bake_scripts.core.maps.encoding import FROM_BLENDER_AXES, Encoding
from directional_ao.bake_scripts.core.maps.record import MapRecord
from directional_ao.bake_scripts.core.uv.raster import coverage, spans
from directional_ao.bake_scripts.core.uv.shelves import shelve
from hypothesis import given
from hypothesis import strategies as st

randoms = st.integers(0, 2**32 - 1).map(np.random.default_rng)
encodings = st.builds(
    Encoding,
    st.sampled_from(["object", "tangent", "world"]),
    st.sampled_from([*FROM_BLENDER_AXES]),
    st.booleans(),
)


@given(randoms, st.integers(1, 40), st.integers(1, 40), st.booleans())
def test_a_fan_over_the_map_covers_every_texel_once(random, width, height, on_a_centre):
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], float)
    hub = random.uniform(0, (width, height))
    hub = np.floor(hub) + 0.5 if on_a_centre else hub
    fan = np.array([random.permutation([hub, corners[i - 1], corners[i]]) for i in range(4)])
    assert (coverage(spans(fan, width, height), width, height) == 1).all()


@given(randoms, st.integers(1, 60), st.integers(0, 80))
def test_components_are_the_groups_that_links_can_reach(random, count, links):
    one, other = random.integers(0, count, (2, links))
    reach = np.eye(count, dtype=bool)
    reach[one, other] = reach[other, one] = True
    labels = components(count, one, other)
    assert np.array_equal(labels[:, None] == labels, np.linalg.matrix_power(reach, count))


@given(randoms, st.integers(1, 70), st.integers(1, 70))
def test_padding_keeps_the_islands_and_fills_the_rest_from_them(random, width, height):
    covered = random.random((height, width)) < 0.01
    covered[random.integers(height), random.integers(width)] = True
    original = random.integers(1, 256, (height, width, 4), np.uint8) * covered[..., None]
    image = original.copy()
    pad(image, covered)
    assert np.array_equal(image[covered], original[covered])
    assert np.isin(image.view(np.uint32), original[covered].view(np.uint32)).all()


@given(randoms, encodings)
def test_decoding_undoes_encoding_and_a_record_survives_json(random, encoding):
    directions = random.normal(size=(5, 3))
    assert encoding.decode(encoding.encode(directions)) == pytest.approx(directions)
    record = MapRecord(encoding, uv_layer='"UV" 地', distance=random.random())
    assert MapRecord.from_json(record.to_json()) == record


@given(randoms)
def test_the_solver_agrees_with_a_dense_one(random):
    unknowns, factors = random.integers(0, 8, (3, 20)), np.float32(random.normal(size=(3, 20)))
    wanted, stiffness = np.float32(random.normal(size=(2, 20))), np.float32(random.uniform(0.1, 1, 8))
    matrix = np.zeros((20, 8))
    np.add.at(matrix, (np.arange(20), unknowns), factors)
    expected = np.linalg.solve(matrix.T @ matrix + np.diag(stiffness), matrix.T @ wanted.T).T
    assert solve(unknowns, factors, wanted, stiffness, rounds=20) == pytest.approx(expected, abs=1e-3)


@given(randoms, st.integers(1, 30))
def test_shelved_charts_never_overlap(random, count):
    uvs = random.uniform(0, 50, (count, 3, 2))
    shelves = shelve(uvs, np.arange(count), stacked=True)
    moved = uvs + shelves.offsets[:, None]
    assert coverage(spans(moved, *shelves[1:]), *shelves[1:]).max() <= 1
    assert (moved > 0).all()
    assert (moved < shelves[1:]).all()
