"""The other side of `worker.Worker`: a background Blender that answers calls."""

import json
import os
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from ..core.common.errors import SettingsError, bug_report, describe
from ..core.common.progress import Progress
from .preferences import apply_devices
from .worker import PACKAGE, REPLIES_FILE, REQUEST_FILE


def serve(folder: Path) -> None:
    with suppress(OSError):  # when memory runs out, Linux should kill us and not the artist's Blender
        Path("/proc/self/oom_score_adj").write_text("1000")
    import_module("bpy")
    with (folder / REPLIES_FILE).open("a", buffering=1) as replies:

        def reply(**message: Any) -> None:
            replies.write(json.dumps(message) + "\n")

        while os.read(0, 1):
            request = json.loads((folder / REQUEST_FILE).read_text())
            try:
                reply(result=_call(request, lambda done, label: reply(progress=[float(done), label])))
            except Exception as error:
                traceback.print_exc()
                reply(error=describe(error), log=bug_report(error), usage=isinstance(error, SettingsError))
    os._exit(0)


def _call(request: dict[str, Any], progress: Progress) -> Any:
    if request["devices"]:
        apply_devices(request["devices"])
    module, name = request["function"].split(":")
    function = getattr(import_module(module, PACKAGE), name)
    return function(**request["arguments"], progress=progress)
