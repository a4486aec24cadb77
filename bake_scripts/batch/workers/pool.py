"""Workers that stay between assets, since starting Blender takes longer than baking a small one."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...background.worker import Worker
from ...core.common.errors import DiraoError
from ...core.common.progress import Progress
from ..asset import DRAWING, Asset

ASSETS_PER_WORKER = 100  # whatever Blender leaks goes with its process
IDLE_SECONDS = 10  # on a farm, nobody says when the last asset has come
BAKE_FILE = ".bake_scripts.batch.workers.bake_file:bake_file"

_idle: dict[Worker, tuple[int, threading.Timer]] = {}
_lock = threading.Lock()
_drawing_crashes = threading.Event()


def bake_in_worker(
    asset: Asset, staging: Path, progress: Progress, cancelled: Callable[[], bool]
) -> dict[str, Any]:
    runs_scripts = asset.trust_scripts and asset.source.suffix.lower() == ".blend"
    draw, step = not _drawing_crashes.is_set(), ""

    def follow(done: float, label: str) -> None:
        nonlocal step
        step = label
        progress(done, label)

    try:
        with _borrowed(keep=not runs_scripts) as worker:
            worker.start(BAKE_FILE, asset=asset, staging=staging, draw=draw)
            return dict(worker.wait(follow, asset.settings.time_limit or math.inf, cancelled))
    except DiraoError:
        if not draw or step != DRAWING or cancelled():
            raise
    _drawing_crashes.set()  # Blender aborts where a graphics driver is half installed
    return bake_in_worker(asset, staging, progress, cancelled)


def close_idle_workers() -> None:
    for worker in list(_idle):
        _retire(worker)


@contextmanager
def _borrowed(keep: bool) -> Iterator[Worker]:
    worker, uses = _take()
    try:
        yield worker
    except BaseException:
        keep = False  # a damaged file may have left Blender in any state
        raise
    finally:
        if keep and uses + 1 < ASSETS_PER_WORKER:
            timer = threading.Timer(IDLE_SECONDS, _retire, [worker])
            timer.daemon = True
            with _lock:
                _idle[worker] = uses + 1, timer
                timer.start()
        else:
            worker.close()


def _take() -> tuple[Worker, int]:
    with _lock:
        while _idle:
            worker, (uses, timer) = _idle.popitem()
            timer.cancel()
            if worker.alive:
                return worker, uses
            worker.close()
    return Worker(), 0


def _retire(worker: Worker) -> None:
    with _lock:
        if entry := _idle.pop(worker, None):
            entry[1].cancel()
            worker.close()
