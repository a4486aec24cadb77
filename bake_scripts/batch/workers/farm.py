"""Handing assets to the workers of a Dask scheduler, which see the same storage under the same paths."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ...core.common.errors import DiraoError
from ...core.common.progress import Progress, silent
from ..asset import Asset, Outcome
from .asset_folder import update_asset
from .pool import bake_in_worker

CONNECT_SECONDS = 10


@contextmanager
def farm(address: str) -> Iterator[Callable[[Asset, Progress], Any]]:
    """Yield a function that submits an asset and returns its future."""
    try:
        from distributed import Client
    except ImportError as error:
        raise DiraoError(
            'A farm needs Dask. Install the wheel with its "farm" extra, or: pip install distributed'
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DiraoError(f'No Dask scheduler answers at "{address}": {error}') from error
    with client:  # closing it cancels what is left
        yield lambda asset, _: client.submit(_update_on_farm, asset, pure=False)


def _update_on_farm(asset: Asset) -> Outcome:
    from distributed import get_worker

    worker = get_worker()
    if not asset.folder.parent.is_dir():
        error = f'The worker at {worker.address} does not see "{asset.folder.parent}". Use shared storage.'
        return asset.failure(DiraoError(error))
    task = worker.state.tasks[worker.get_current_task()]
    baker = partial(bake_in_worker, progress=silent, cancelled=lambda: task.state == "cancelled")
    return update_asset(asset, baker)
