import numpy as np
from directional_ao.bake_scripts.core.geometry.corners import best_rotation, match_corners
from hypothesis import given
from hypothesis import strategies as st

FACES = st.lists(st.lists(st.integers(0, 9), min_size=3, max_size=5, unique=True), min_size=1, max_size=12)


def as_arrays(faces):
    return np.concatenate(faces), np.array([len(face) for face in faces])


@given(FACES, st.randoms(use_true_random=False))
def test_faces_are_found_however_they_were_dropped_shuffled_or_turned(faces, random):
    imported = [
        face[:: random.choice([1, -1])] for face in random.sample(faces, random.randint(1, len(faces)))
    ]
    original, kept = as_arrays(faces), as_arrays(imported)
    forward, backward = match_corners(original, kept)
    sets, kept_sets = (np.array([set(face) for face in each for _ in face]) for each in (faces, imported))
    assert (original[0][backward] == kept[0]).all() and (sets[backward] == kept_sets).all()
    assert len(set(backward)) == len(backward)
    survived = np.array([each in list(kept_sets) for each in sets])
    assert (kept_sets[forward] == sets)[survived].all() and (kept[0][forward] == original[0])[survived].all()


def test_a_face_that_the_file_lacks_is_no_match():
    assert match_corners(as_arrays([[0, 1, 2], [1, 2, 3]]), as_arrays([[0, 1, 3]])) is None


@given(st.integers(0, 999), st.booleans())
def test_a_turn_is_found_at_any_scale_and_a_flat_shape_is_never_mirrored(seed, flat):
    random = np.random.default_rng(seed)
    points, (turn, _) = (
        random.normal(size=(9, 3)) * [1, 1, not flat],
        np.linalg.qr(random.normal(size=(3, 3))),
    )
    found = best_rotation(points, 100 * points @ turn + 5)
    np.testing.assert_allclose(points @ found, points @ turn, atol=1e-5)
    assert not flat or np.linalg.det(found) > 0
