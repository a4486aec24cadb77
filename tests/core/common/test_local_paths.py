import pytest
from directional_ao.bake_scripts.core.common.local_paths import without_local_paths
from hypothesis import given
from hypothesis import strategies as st

WORDS = st.text("abcXYZ_ 1", min_size=1).filter(str.strip)


@given(
    st.sampled_from(["C:\\", "d:/", "/home/", "/Users/", "\\\\server\\", "//nas/", "/opt/x/"]),
    st.lists(WORDS, min_size=1),
)
def test_a_path_keeps_only_its_files_name(root, folders):
    path = root + ("\\" if "\\" in root else "/").join([*folders, "wood.psd"])
    assert without_local_paths({"a": [path, 3]}) == {"a": ["wood.psd", 3]}


@pytest.mark.parametrize(
    "text",
    [
        "/Game/Props/Door.Door",
        "/root/Level/Player",
        "res://a/b/c.png",
        "https://a.org/home/b/c.png",
        "a/b/c.png",
        "1:/2",
    ],
)
def test_an_engines_paths_and_addresses_stay(text):
    assert without_local_paths(text) == text
