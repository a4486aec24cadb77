"""Working through the assets, here or on a farm."""

import os
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from ...core.common.errors import DiraoError, describe
from ...core.common.progress import Progress
from ..asset import UP_TO_DATE, Asset, Outcome
from ..settings import BatchSettings
from .asset_folder import sweep, update_asset
from .farm import farm
from .pool import bake_in_worker, close_idle_workers

CORES_PER_JOB, MAX_DEFAULT_JOBS = 4, 4  # Cycles uses every core, but opening and writing files do not
REDRAW_SECONDS = 0.1

Submit = Callable[[Asset, Progress], Future[Outcome]]


def run_assets(
    assets: list[Asset], run: BatchSettings, progress: Progress, ended: Callable[[Outcome], None]
) -> None:
    """Update every asset, each in a worker process, and tell `ended` of each as it ends."""
    finished: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()
    under_way: dict[int, tuple[float, str]] = {}
    pending: dict[Future[Outcome], int] = {}
    to_bake = len(assets)  # less those that were up to date, which would skew the time left

    def note(index: int, done: float, label: str) -> None:
        under_way[index] = done, label

    with _swept(assets), farm(run.scheduler) if run.scheduler else _this_machine(run.jobs) as submit:
        for index, asset in enumerate(assets):
            future = submit(asset, partial(note, index))
            pending[future] = index
            future.add_done_callback(finished.put)
        while pending:
            shares = under_way.copy()
            labels = [
                label if len(assets) == 1 else assets[i].source.name for i, (_, label) in shares.items()
            ]
            count = f"{len(assets) - len(pending)}/{len(assets)} " * (len(assets) > 1)
            done = to_bake - len(pending) + sum(share for share, _ in shares.values())
            progress(done / to_bake, count + ", ".join(labels))
            try:
                future = finished.get(timeout=REDRAW_SECONDS)
            except queue.Empty:
                continue
            index = pending.pop(future)
            under_way.pop(index, None)
            outcome = _outcome(future, assets[index])
            to_bake -= outcome.status == UP_TO_DATE
            ended(outcome)


def run_here(asset: Asset, progress: Progress) -> Outcome:
    """Update one asset in the Blender that is already running."""
    from .bake_file import bake_file

    with _swept([asset]):
        return update_asset(asset, partial(bake_file, progress=progress))


def _outcome(future: Future[Outcome], asset: Asset) -> Outcome:
    try:
        return future.result()
    except Exception as error:
        return asset.failure(DiraoError(f"The farm lost it. {describe(error)}"))


@contextmanager
def _swept(assets: list[Asset]) -> Iterator[None]:
    sweep(assets)
    try:
        yield
    finally:
        sweep(assets)


@contextmanager
def _this_machine(jobs: int) -> Iterator[Submit]:
    threads = ThreadPoolExecutor(
        jobs or min(max((os.cpu_count() or 1) // CORES_PER_JOB, 1), MAX_DEFAULT_JOBS)
    )
    stop = threading.Event()

    def submit(asset: Asset, progress: Progress) -> Future[Outcome]:
        return threads.submit(
            update_asset, asset, partial(bake_in_worker, progress=progress, cancelled=stop.is_set)
        )

    try:
        yield submit
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        stop.set()
        threads.shutdown()
        close_idle_workers()
