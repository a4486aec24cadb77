"""Keeping the chatter of Blender's importers and exporters off our own output."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO

# Importers keep the stream that they first see, in logging handlers, so it must never be closed.
_SINK = StringIO()


@contextmanager
def quiet() -> Iterator[None]:
    """Discard what Python and C code print."""
    _flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    nowhere = os.open(os.devnull, os.O_WRONLY)
    try:
        for descriptor in saved:
            os.dup2(nowhere, descriptor)
        with redirect_stdout(_SINK), redirect_stderr(_SINK):
            yield
    finally:
        _flush()
        _SINK.seek(0)
        _SINK.truncate()
        for descriptor, original in saved.items():
            os.dup2(original, descriptor)
            os.close(original)
        os.close(nowhere)


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
