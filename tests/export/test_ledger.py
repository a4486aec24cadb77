import shutil

from directional_ao.bake_scripts.core.common import safe_files
from directional_ao.bake_scripts.export.ledger import LEDGER_NAME, deliver


def test_an_export_killed_between_two_files_blocks_no_later_one(tmp_path, monkeypatch):
    live, killed = tmp_path / "live", tmp_path / "killed"
    deliver({"map": b"1", "model": b"1"}, live / "model", None, overwrite=False)
    whole_file = safe_files.whole_file

    def copy_what_a_kill_would_leave(path):
        if path.name == "model":
            shutil.copytree(live, killed)
        return whole_file(path)

    with monkeypatch.context() as patch:
        patch.setattr(safe_files, "whole_file", copy_what_a_kill_would_leave)
        deliver({"map": b"2", "model": b"2"}, live / "model", None, overwrite=False)
    assert (killed / "map").read_bytes() == b"2"
    deliver({"map": b"3", "model": b"3"}, killed / "model", None, overwrite=False)
    assert {path.name for path in killed.iterdir()} == {"map", "model", LEDGER_NAME}
