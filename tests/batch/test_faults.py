"""Real processes, with each fault injected by a script in a trusted .blend file."""

import json
import signal
import subprocess
import sys
from html.parser import HTMLParser

import psutil
import pytest
from PIL import Image
from support.library import QUICK, bake, by_name, snapshot, write_blend, write_obj
from support.processes import DIRAO, dirao, has_ended, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")

MARKUP = "<img src=x onerror=alert(1)>&amp;"
FAULTS = {
    "crash.blend": ("import os; os.abort()", "Blender crashed"),
    "oom-killed.blend": ("import os; os.kill(os.getpid(), 9)", "out of memory"),
    "no-memory.blend": (
        "import directional_ao.bake_scripts.batch.workers.bake_file as b\n"
        "b.bake_maps = lambda *_: bytearray(2**58)",
        "Out of memory",
    ),
}


HANG_ONCE = """
import ctypes, os, pathlib
flag = pathlib.Path({flag!r})
if not flag.exists():
    flag.write_text(str(os.getpid()))
    ctypes.PyDLL(None).sleep(600)
"""


def hanging(flag):
    return HANG_ONCE.format(flag=str(flag))


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    root = tmp_path_factory.mktemp("night")
    library = root / "library"
    for name, (script, _) in FAULTS.items():
        write_blend(library / name, script)
    (library / "broken.glb").write_bytes(b"glTF" + bytes(40))
    write_obj(library / f"{MARKUP}.obj", uvs=False)
    model = write_obj(library / "z модель.OBJ")
    model.write_text(model.read_text().replace("o Corner", "o ../../<b>escape"))
    before = snapshot(library)
    run = dirao("bake", library, "-o", root / "out", *QUICK, "--json", "--trust-scripts", "--jobs", 2)
    assert snapshot(library) == before
    return root, run


def test_each_fault_fails_its_own_asset_by_name(night):
    root, run = night
    report = json.loads(run.stdout)
    assert run.returncode == 1
    assert report == json.loads((root / "out/dirao-report.json").read_text())
    assert [asset["status"] for asset in report["assets"]] == ["failed"] * 4 + ["baked"] * 2
    for name, (_, message) in {**FAULTS, "broken.glb": ("", "damaged")}.items():
        assert message in by_name(report)[name]["error"]
        assert any(name in line and message in line for line in run.stderr.splitlines())
    assert "Traceback" not in run.stderr
    assert not by_name(report)["broken.glb"]["log"]


def test_names_stay_inside_the_output(night):
    root, _ = night
    assert {path.name for path in root.iterdir()} == {"library", "out"}
    assert len(list((root / "out/z модель").glob("*escape_dirao.png"))) == 1
    assert not list(root.rglob(".dirao-partial*"))


def test_the_page_stands_alone_and_names_stay_text(night):
    root, _ = night
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((root / "out/dirao-report.html").read_text("utf-8"))
    assert [given["class"] for tag, given in tags if tag == "article"] == ["failed"] * 4 + ["baked"] * 2
    assert [given["src"][:15] for _, given in tags if "src" in given] == ["data:image/png;"] * 2
    assert not {"script", "link", "b"} & {tag for tag, _ in tags}
    assert f"{MARKUP}.obj" in texts


def test_a_hang_ends_at_the_time_limit(tmp_path):
    model = write_blend(tmp_path / "hang.blend", hanging(tmp_path / "flag"))
    status, report = bake(model, "-o", tmp_path / "out", "--trust-scripts", "--time-limit", 2)
    assert (status, report["assets"][0]["error"]) == (1, "Stopped at the time limit of 2 s.")
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize("how", [signal.SIGINT, getattr(signal, "SIGKILL", None)])
def test_a_stopped_run_leaves_nothing_behind_and_a_rerun_finishes(how, tmp_path):
    library, out = tmp_path / "library", tmp_path / "out"
    first = write_obj(library / "a.obj")
    second = write_blend(library / "b.blend", hanging(tmp_path / "flag"))
    command = [*DIRAO, "bake", library, "-o", out, *QUICK, "--trust-scripts", "--jobs", "1"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background shell ignores it)
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=restore) as run:
        wait_until((tmp_path / "flag").exists)
        children = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(how)
        assert b"Traceback" not in run.stderr.read()
    assert run.returncode == (130 if how == signal.SIGINT else -how)
    wait_until(lambda: all(map(has_ended, children)))
    Image.open(out / "a/Corner_dirao.png").load()
    assert not (out / "b").exists()

    statuses = [
        bake(model, "-o", out, "--trust-scripts")[1]["assets"][0]["status"] for model in (first, second)
    ]
    assert statuses == ["up to date", "baked"]
    assert not list(out.rglob(".dirao-partial*"))


def test_a_rerun_finishes_after_a_stop_between_any_two_files(tmp_path, monkeypatch):
    model, out = write_obj(tmp_path / "a.obj"), tmp_path / "out"
    bake(model, "-o", tmp_path / "reference", "--keep-passes")
    wanted = {
        name: content
        for name, (content, _) in snapshot(tmp_path / "reference").items()
        if ".json" not in name
    }
    replace = type(out).replace
    for moves in range(len(wanted) + 2):
        bake(model, "-o", out, "--keep-passes", "--size", 8)
        left = iter(range(moves))

        def stopping(path, target, left=left):
            if target.parent.name == "a" and next(left, None) is None:
                raise KeyboardInterrupt
            return replace(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(type(out), "replace", stopping)
            assert bake(model, "-o", out, "--keep-passes")[0] == 130
        assert bake(model, "-o", out, "--keep-passes")[0] == 0
        assert {
            name: content for name, (content, _) in snapshot(out).items() if ".json" not in name
        } == wanted


def test_a_crashing_graphics_driver_costs_only_the_picture_of_the_model(tmp_path):
    script = (
        "import os, directional_ao.bake_scripts.batch.reports.thumbnail as t; t._drawn = lambda _: os.abort()"
    )
    write_blend(tmp_path / "library/a.blend", script)
    assert (
        dirao("bake", tmp_path / "library", "-o", tmp_path / "out", *QUICK, "--trust-scripts").returncode == 0
    )
    assert "data:image/png" in (tmp_path / "out/dirao-report.html").read_text("utf-8")


def test_scripts_and_drivers_run_only_when_asked(tmp_path):
    import bpy

    marks = tmp_path / "script ran", tmp_path / "driver ran"
    model = write_blend(tmp_path / "a.blend", f"open({str(marks[0])!r}, 'w').close()")
    driver = bpy.data.objects["Cube"].driver_add("location", 0).driver
    driver.expression = f"open({str(marks[1])!r}, 'w').close() or 0"
    bpy.ops.wm.save_as_mainfile(filepath=str(model))
    marks[1].unlink(missing_ok=True)
    assert bake(model, "-o", tmp_path / "out")[0] == 0
    assert not any(mark.exists() for mark in marks)
    assert bake(model, "-o", tmp_path / "out", "--trust-scripts")[0] == 0
    assert all(mark.exists() for mark in marks)
    bake(model, "-o", tmp_path / "out")  # leaves this Blender distrustful again


def test_a_farm_finishes_when_a_worker_is_killed(tmp_path):
    distributed = pytest.importorskip("distributed")
    flag = tmp_path / "flag"
    write_blend(tmp_path / "library/a.blend", hanging(flag))
    for name in "bcd":
        write_obj(tmp_path / f"library/{name}.obj")
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=0, processes=False, protocol="tcp://", **loopback) as cluster:
        address = cluster.scheduler_address
        start = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--nthreads=1", "--no-nanny"]
        start += ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        command = [*DIRAO, "bake", tmp_path / "library", "-o", tmp_path / "out", *QUICK, "--json"]
        workers = [psutil.Popen(start), psutil.Popen(start)]
        run = psutil.Popen([*command, "--trust-scripts", "--scheduler", address], stdout=subprocess.PIPE)
        try:
            blender = psutil.Process(int(wait_until(lambda: flag.exists() and flag.read_text())))
            blender.parent().kill()
            report = json.loads(run.communicate(timeout=120)[0])
            assert has_ended(blender)
        finally:
            for process in (run, *workers):
                if process.poll() is None:
                    process.kill()
                process.wait()
    assert report["counts"]["failed"] == 0
    assert len(list(tmp_path.glob("out/*/*_dirao.png"))) == 4
    assert not list(tmp_path.glob("out/.dirao-partial*"))
