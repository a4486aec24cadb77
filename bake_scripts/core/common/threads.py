"""Running numpy work in pieces that fit the cache, on several cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")

CHUNK_VALUES = 1 << 16
MAX_THREADS = 8  # beyond this they mostly wait for memory and for the interpreter


def in_chunks(work: Callable[[slice], Result], count: int, item_size: int = 1) -> list[Result]:
    """The results of `work` on consecutive slices of `count` items. No thread outlives the call."""
    step = max(CHUNK_VALUES // item_size, 1)
    chunks = [slice(start, min(start + step, count)) for start in range(0, max(count, 1), step)]
    if len(chunks) == 1:
        return [work(chunks[0])]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
        return list(pool.map(work, chunks))
