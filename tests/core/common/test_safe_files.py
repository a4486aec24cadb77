from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from directional_ao.bake_scripts.core.common.errors import DiraoError
from directional_ao.bake_scripts.core.common.safe_files import replacing, write_if_changed
from hypothesis import given
from hypothesis import strategies as st

FILES = st.dictionaries(st.sampled_from("abcd"), st.binary(max_size=3))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def replace_files(files):
    with replacing(files):
        pass


@given(FILES, FILES)
def test_files_are_replaced_all_or_not_at_all(old, new):
    with TemporaryDirectory() as name:
        folder = Path(name)
        replace_files({folder / name: content for name, content in old.items()})
        with pytest.raises(KeyError), replacing({folder / name: content for name, content in new.items()}):
            raise KeyError
        assert contents(folder) == old
        replace_files({folder / name: content for name, content in new.items()})
        assert contents(folder) == old | new


def test_a_file_that_cannot_be_written_brings_the_earlier_ones_back(tmp_path):
    (tmp_path / "map").write_bytes(b"old")
    (tmp_path / "model").mkdir()
    with pytest.raises(DiraoError, match="model"):
        replace_files({tmp_path / "map": b"new", tmp_path / "model": b"new"})
    assert (tmp_path / "map").read_bytes() == b"old"
    assert len(list(tmp_path.iterdir())) == 2


def test_an_unchanged_file_is_not_written_again(tmp_path):
    write_if_changed(tmp_path / "map", b"same")
    before = (tmp_path / "map").stat().st_ino
    replace_files({tmp_path / "map": b"same"})
    write_if_changed(tmp_path / "map", b"same")
    assert (tmp_path / "map").stat().st_ino == before


def test_the_old_file_itself_returns_and_not_a_copy(tmp_path):
    (tmp_path / "map").write_bytes(b"old")
    (tmp_path / "link").hardlink_to(tmp_path / "map")
    with pytest.raises(KeyError), replacing({tmp_path / "map": b"new"}):
        raise KeyError
    assert (tmp_path / "map").samefile(tmp_path / "link")
