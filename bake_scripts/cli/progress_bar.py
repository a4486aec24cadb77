"""Progress and time left, on standard error."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from importlib.util import find_spec

from ..core.common.progress import Progress

BAR_FORMAT = "{percentage:3.0f}%|{bar:24}| {elapsed} done, {remaining} left  {desc}"
SECONDS_BETWEEN_LINES = 15


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar in a terminal, which vanishes at the end; in a log, a line now and then."""
    if not _draws_bar():
        yield _log_lines()
        return
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())  # its own is a system semaphore, which our quick exit would leak
    with tqdm(
        total=1, bar_format=BAR_FORMAT, leave=False, dynamic_ncols=True, miniters=0, smoothing=0
    ) as bar:

        def show(done: float, label: str) -> None:
            bar.set_description_str(printable(label), refresh=False)
            bar.update(min(done, 1) - bar.n)

        yield show


def say(line: str) -> None:
    """Print a line on standard error without tearing the bar."""
    if _draws_bar():
        from tqdm import tqdm

        tqdm.write(printable(line), file=sys.stderr)
    else:
        print(printable(line), file=sys.stderr, flush=True)


def say_remarks(prefix: str, notes: Iterable[str] = (), warnings: Iterable[str] = ()) -> None:
    for line in (*(f"note: {note}" for note in notes), *(f"warning: {warning}" for warning in warnings)):
        say(prefix + line)


def printable(text: str) -> str:
    """Names come from files, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\u3000" else "?" for letter in text)


def _draws_bar() -> bool:
    # Blender has no tqdm when it runs these scripts from a checkout.
    return sys.stderr.isatty() and find_spec("tqdm") is not None


def _log_lines() -> Progress:
    start = last = time.monotonic()

    def show(done: float, label: str) -> None:
        nonlocal last
        if done > 0 and time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say(f"{done:4.0%}, {timedelta(seconds=round((last - start) * (1 - done) / done))} left: {label}")

    return show
