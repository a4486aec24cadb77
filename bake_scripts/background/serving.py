"""The other side of `worker.Worker`: a background Blender that answers calls."""

import json
import os
import pickle
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ..core.common.errors import SettingsError, bug_report, describe
from ..core.common.progress import Progress
from .preferences import apply_devices
from .worker import PACKAGE, REPLIES_FILE, REQUEST_FILE, RESULT_FILE, unpickle


def serve(folder: Path) -> None:
    with suppress(OSError):  # when memory runs out, Linux should kill us and not the artist's Blender
        Path("/proc/self/oom_score_adj").write_text("1000")
    import_module("bpy")
    with (folder / REPLIES_FILE).open("a", buffering=1) as replies:

        def reply(**message: Any) -> None:
            replies.write(json.dumps(message) + "\n")

        while os.read(0, 1):
            try:
                function, arguments, devices = unpickle(folder / REQUEST_FILE)
                if devices:
                    apply_devices(devices)
                result = call(function, lambda done, label: reply(progress=[float(done), label]), **arguments)
                (folder / RESULT_FILE).write_bytes(pickle.dumps(result))
                reply(done=True)
            except Exception as error:
                traceback.print_exc()
                reply(error=describe(error), log=bug_report(error), usage=isinstance(error, SettingsError))
    os._exit(0)


def call(function: Callable[..., Any] | str, progress: Progress, /, **arguments: Any) -> Any:
    found = resolve_name(PACKAGE + function) if isinstance(function, str) else function
    return found(**arguments, **{"progress": progress} if "progress" in signature(found).parameters else {})
