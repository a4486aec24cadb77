"""Running a function in another Blender, so that a crash or a hang cannot hurt this one.

    with Worker() as worker:
        worker.start(function, path="a.blend")     # there: function(path="a.blend", progress=...)
        while not worker.poll(progress):           # never blocks, so a modal operator can call it
            ...
        value = worker.result()

Messages travel in files: Windows cannot poll a pipe, and Blender prints to its standard output at will.
"""

import json
import math
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from ..core.common.errors import DiraoError, SettingsError
from ..core.common.progress import Progress, silent
from .preferences import read_devices

REQUEST_FILE, RESULT_FILE, REPLIES_FILE, LOG_FILE = "request", "result", "replies.jsonl", "log.txt"
PACKAGE = __name__.rpartition(".bake_scripts.")[0]
"""Found at run time, because the package has one name as a wheel and another as an extension."""
POLL_SECONDS = 0.025
LOG_TAIL = 4000

# A process of its own, since Blender can hang while it holds Python's lock. Its input closes
# when we end, however we end.
GUARD = """
import os, shutil, sys, time
sys.stdin.read()
try:
    os.kill(int(sys.argv[1]), 9)
finally:
    time.sleep(0.2)
    shutil.rmtree(sys.argv[2], ignore_errors=True)
"""


class Worker:
    """A background Blender that runs one call at a time, and never outlives this process."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="dirao-"))
        """Scratch space that both sides may use. It goes when the worker does."""
        self._outcome: dict[str, Any] | None = None
        (self.folder / REPLIES_FILE).touch()
        self._replies_read = 0
        with (self.folder / LOG_FILE).open("ab") as log:
            self._process = _spawn(_command(self.folder), log, _environment(self.folder))
            guard = [sys.executable, "-I", "-S", "-c", GUARD, str(self._process.pid), str(self.folder)]
            self._guard = _spawn(guard, log, None)

    def start(self, function: Callable[..., Any] | str, /, **arguments: Any) -> None:
        """Call `function(**arguments)`, with `progress` too if it takes one. Values travel by pickle.

        To leave its module unimported here, name it: ".bake_scripts.batch.workers.bake_file:bake_file".
        """
        devices = read_devices() if "bpy" in sys.modules else None
        (self.folder / REQUEST_FILE).write_bytes(pickle.dumps((function, arguments, devices)))
        self._outcome = None
        assert self._process.stdin
        with suppress(OSError):  # if it has died, `poll` says so
            self._process.stdin.write(b"\n")

    def poll(self, progress: Progress = silent) -> bool:
        """Pass on the call's progress, and tell whether it has ended."""
        alive = self.alive  # first, so that its last words are read
        for reply in self._new_replies():
            if "progress" in reply:
                progress(*reply["progress"])
            else:
                self._outcome = reply
        if self._outcome is None and not alive:
            self._outcome = {"error": _crash_message(self._process.returncode), "log": self.log()[-LOG_TAIL:]}
        return self._outcome is not None

    def result(self) -> Any:
        """What the ended call returned. Raises DiraoError if it failed or Blender crashed."""
        assert self._outcome is not None
        if "error" in self._outcome:
            error = (SettingsError if self._outcome.get("usage") else DiraoError)(self._outcome["error"])
            error.add_note(self._outcome["log"])
            raise error
        return unpickle(self.folder / RESULT_FILE)

    def wait(
        self, progress: Progress = silent, time_limit: float = math.inf, cancelled: Callable[[], bool] = bool
    ) -> Any:
        """Block until the result. Past the limit in seconds, or once cancelled, the worker is killed."""
        deadline = time.monotonic() + time_limit
        while not self.poll(progress):
            late = time.monotonic() > deadline
            if late or cancelled():
                self._kill()
                raise DiraoError(f"Stopped at the time limit of {time_limit:g} s." if late else "Cancelled.")
            time.sleep(POLL_SECONDS)
        return self.result()

    @property
    def alive(self) -> bool:
        if self._process.poll() is not None:
            self._guard.kill()  # the process id is free again, and may become a stranger's
        return self._process.returncode is None

    def log(self) -> str:
        """All that Blender has printed, with the traceback of any unexpected error."""
        return (self.folder / LOG_FILE).read_text("utf-8", errors="replace")

    def close(self) -> None:
        """Kill it at once, and delete its folder."""
        self._kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _kill(self) -> None:
        for process in (self._process, self._guard):
            process.kill()
        for process in (self._guard, self._process):
            with process:  # closes its input and waits
                pass

    def _new_replies(self) -> list[dict[str, Any]]:
        with (self.folder / REPLIES_FILE).open("rb") as file:
            file.seek(self._replies_read)
            lines = [line for line in file if line.endswith(b"\n")]
        self._replies_read += sum(map(len, lines))
        return [json.loads(line) for line in lines]


class _Unpickler(pickle.Unpickler):
    """Renames our modules, because the other process may know this package by another name."""

    def find_class(self, module: str, name: str) -> Any:
        _, ours, rest = module.rpartition(".bake_scripts.")
        return super().find_class(PACKAGE + ours + rest if ours else module, name)


def unpickle(path: Path) -> Any:
    with path.open("rb") as file:
        return _Unpickler(file).load()


def _command(folder: Path) -> list[str]:
    launcher = [str(Path(__file__).parents[1] / "dirao.py"), "--", "--serve", str(folder)]
    if "bpy" in sys.modules and (blender := sys.modules["bpy"].app.binary_path):
        flags = ["--background", "--factory-startup", "--python-use-system-env", "--python-exit-code", "1"]
        return [blender, *flags, "--python", *launcher]
    return [sys.executable, "-P", *launcher]


def _environment(folder: Path) -> dict[str, str]:
    # Blender syncs the installed wheels with the enabled extensions, and a worker has none enabled.
    private = {"BLENDER_USER_EXTENSIONS": folder / "extensions", "TMPDIR": folder, "TEMP": folder}
    private["BLENDER_USER_EXTENSIONS"].mkdir()
    # Among them are the extension's wheels. Blender's own modules work only once it has added them itself.
    libraries = [str(path) for path in sys.path if not Path(path, "addon_utils.py").is_file()]
    inherited = dict(os.environ)
    if sys.flags.ignore_environment:  # as in Blender, and the worker must heed PYTHONPATH alone
        inherited = {name: value for name, value in inherited.items() if not name.startswith("PYTHON")}
    return {
        "OPENBLAS_NUM_THREADS": "1",  # idle BLAS threads spin on the cores that Cycles wants
        **inherited,
        **{name: str(path) for name, path in private.items()},
        "PYTHONPATH": os.pathsep.join(libraries),
        "PYTHONNOUSERSITE": "1",
    }


def _spawn(command: list[str], log: Any, environment: dict[str, str] | None) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        command,
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=log,
        stderr=log,
        env=environment,
        start_new_session=True,  # Ctrl-C is for us to handle
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _crash_message(status: int) -> str:
    if status == -9:
        return "Blender was killed, most likely for running out of memory. Try a smaller size."
    return f"Blender crashed ({signal.strsignal(-status) if status < 0 else f'exit status {status}'})."
