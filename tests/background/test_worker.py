import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from directional_ao.bake_scripts.background.preferences import (
    apply_devices,
    read_devices,
    scripts_are_trusted,
)
from directional_ao.bake_scripts.background.worker import Worker
from directional_ao.bake_scripts.bake.report import BakedMap, BakedObject, BakeReport
from directional_ao.bake_scripts.core.common.errors import DiraoError
from directional_ao.bake_scripts.core.maps.encoding import Encoding
from directional_ao.bake_scripts.core.maps.record import MapRecord
from support import processes
from support.processes import has_ended, wait_until

PARENT = """
import sys
from directional_ao.bake_scripts.background.worker import Worker
from support.processes import hang
worker = Worker()
print(worker.folder, flush=True)
worker.start(hang, flag=sys.argv[1])
worker.wait()
"""


def test_one_worker_answers_fails_and_crashes():
    with Worker() as worker:
        heard = []
        worker.start(processes.echo, value="名" * 100_000)
        assert not worker.poll()
        assert worker.wait(lambda *told: heard.append(told))["value"] == "名" * 100_000
        assert heard == [(0.5, "half")]

        for call, arguments, message in [
            (processes.fail, {"expected": True}, '^"Hull" has no faces.$'),
            (processes.fail, {"expected": False}, "^Unexpected KeyError: 'oops'\nTraceback"),
            (processes.crash, {}, "^Blender crashed"),
        ]:
            worker.start(call, **arguments)
            with pytest.raises(DiraoError, match=message):
                worker.wait()
        assert "Traceback" in worker.log()
    assert not worker.folder.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="hangs in the C library's sleep")
def test_a_hung_worker_dies_with_a_killed_parent(tmp_path):
    command = [sys.executable, "-c", PARENT, tmp_path / "hanging"]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE, text=True
    ) as parent:
        folder = Path(parent.stdout.readline().strip())
        wait_until((tmp_path / "hanging").exists)
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert children
    wait_until(lambda: all(map(has_ended, children)))
    assert not folder.exists()


def test_gpu_preferences_can_be_passed_on(scene):
    import bpy

    cycles = bpy.context.preferences.addons["cycles"].preferences
    assert read_devices() is None
    try:
        cycles.compute_device_type = "METAL" if sys.platform == "darwin" else "CUDA"
        devices = read_devices()
        cycles.compute_device_type = "NONE"
        apply_devices(devices)
        assert read_devices()["options"] == devices["options"]
    finally:
        cycles.compute_device_type = "NONE"


def test_scripts_are_not_trusted_unless_the_preferences_say_so(scene):
    import bpy

    assert not scripts_are_trusted()
    bpy.context.preferences.filepaths.use_scripts_auto_execute = True
    try:
        assert scripts_are_trusted()
    finally:
        bpy.context.preferences.filepaths.use_scripts_auto_execute = False


def test_a_report_survives_the_trip(tmp_path):
    objects = (BakedObject("a/b", slots=(0, 2), new_uvs="file"), BakedObject("c"))
    record = MapRecord(Encoding("world", "gltf"), distance=2.0)
    maps = [BakedMap("a", record, objects, tmp_path / "a.png", 1002, {"ao": tmp_path / "ao.png"})]
    maps.append(BakedMap("b", record, objects))
    arrays = {"file": np.ones((3, 2), np.float32), "../x": np.zeros((3, 4))}
    with Worker() as worker:
        worker.start(processes.echo, value=BakeReport(maps, "CPU", 1.5, arrays, ["note"], ["warning"]))
        loaded = worker.wait()["value"]
    assert (loaded.maps, loaded.notes, loaded.warnings) == (maps, ["note"], ["warning"])
    assert all(np.array_equal(loaded.arrays[key], arrays[key]) for key in arrays)
