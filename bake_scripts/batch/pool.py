"""Workers that stay between assets, since starting Blender takes longer than baking a small one."""

import threading
from collections.abc import Callable
from typing import Any

from ..progress import Progress
from ..worker import Worker

ASSETS_PER_WORKER = 100  # whatever Blender leaks goes with its process
IDLE_SECONDS = 10  # on a farm, nobody says when the last asset has come

_idle: dict[Worker, tuple[int, threading.Timer]] = {}
_lock = threading.Lock()


def bake_in_worker(
    arguments: dict[str, Any], time_limit: float, progress: Progress, cancelled: Callable[[], bool]
) -> dict[str, Any]:
    worker, uses = _take()
    try:
        worker.start(bake_file, **arguments)
        details = worker.wait(progress, time_limit, cancelled)
    except BaseException:
        worker.close()  # a damaged file may have left Blender in any state
        raise
    ran_scripts = arguments["trust_scripts"] and arguments["source"].lower().endswith(".blend")
    if ran_scripts or uses + 1 >= ASSETS_PER_WORKER:
        worker.close()
    else:
        _keep(worker, uses + 1)
    return dict(details)


def bake_file(**arguments: Any) -> dict[str, Any]:
    """Runs in Blender. Importing that side only here keeps bpy out of the process that hands out work."""
    from .baking import bake_file

    return bake_file(**arguments)


def close_idle_workers() -> None:
    for worker in list(_idle):
        _retire(worker)


def _take() -> tuple[Worker, int]:
    with _lock:
        while _idle:
            worker, (uses, timer) = _idle.popitem()
            timer.cancel()
            if worker.alive:
                return worker, uses
            worker.close()
    return Worker(), 0


def _keep(worker: Worker, uses: int) -> None:
    timer = threading.Timer(IDLE_SECONDS, _retire, [worker])
    timer.daemon = True
    with _lock:
        _idle[worker] = uses, timer
        timer.start()


def _retire(worker: Worker) -> None:
    with _lock:
        if entry := _idle.pop(worker, None):
            entry[1].cancel()
            worker.close()
