"""Running `dirao` and its workers as real processes, and calls for a worker to make."""

import ctypes
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from directional_ao.bake_scripts.core.common.errors import DiraoError

DIRAO = [sys.executable, "-m", "directional_ao"]
PATIENCE = 120


def dirao(*arguments, **options):
    command = [*DIRAO, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def echo(value, progress):
    print("chatter")
    progress(0.5, "half")
    return {"value": value, "pid": os.getpid()}


def fail(expected, progress):
    raise DiraoError('"Hull" has no faces.') if expected else KeyError("oops")


def crash(progress):
    os.abort()


def hang(flag, progress):
    """As Blender's C code does: without letting any Python thread run."""
    Path(flag).touch()
    ctypes.PyDLL(None).sleep(PATIENCE * 2)
