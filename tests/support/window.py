"""A real Blender window on a virtual screen, worked with a real pointer and keyboard."""

import json
import os
import subprocess
import textwrap
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import ImageGrab

ROOT = Path(__file__).resolve().parents[2]
BLENDER = ROOT / "tools" / "blender"
SCREENSHOTS = ROOT / "build" / "screenshots"
PACKAGE = "bl_ext.user_default.directional_ao"
WIDTH, HEIGHT = 1280, 960
ROW_STEP = 14  # less than the height of any widget

PREFERENCES = """
import bpy
preferences = bpy.context.preferences
preferences.view.show_splash = preferences.view.show_tooltips = preferences.view.use_save_prompt = False
preferences.view.smooth_view = 0
preferences.system.use_region_overlap = False
preferences.system.viewport_aa = "OFF"
bpy.ops.wm.save_userpref()
"""


@contextmanager
def open_window():
    """Blender with a new profile, into which the zip from `make package` is installed."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        (folder / "temp").mkdir()
        log = stack.enter_context((folder / "log").open("w"))

        def spawn(command, **details):
            process = stack.enter_context(subprocess.Popen(command, stderr=log, **details))
            stack.callback(process.terminate)
            return process

        screen = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
        display = int(spawn(screen, stdout=subprocess.PIPE).stdout.readline())
        environment = os.environ | {
            "DISPLAY": f":{display}",
            "WAYLAND_DISPLAY": "",
            "BLENDER_USER_RESOURCES": str(folder / "profile"),
            "TMPDIR": str(folder / "temp"),
            "PYTHONUNBUFFERED": "1",
        }
        (package,) = (ROOT / "dist").glob("*-linux_x64.zip")
        install = ["--command", "extension", "install-file", "--repo", "user_default", "--enable", package]
        for arguments in (install, ["--background", "--python-expr", PREFERENCES]):
            subprocess.run([BLENDER, *arguments], env=environment, check=True)
        geometry = ["--window-geometry", "0", "0", str(WIDTH), str(HEIGHT)]
        command = [BLENDER, *geometry, "--python", ROOT / "tests/ui/remote.py", "--", folder]
        yield Window(folder, environment, spawn(command, env=environment, stdout=log))


class Window:
    """`run` and `value` set scenes up and read results; `click` and `key` do what an artist would.

    In their code, `addon` is the installed add-on's package.
    """

    def __init__(self, folder, environment, process):
        self.folder, self.environment, self.process = folder, environment, process
        self.run(f"import importlib; addon = importlib.import_module('{PACKAGE}.addon')")

    def run(self, code):
        self._ask("exec", textwrap.dedent(code))

    def value(self, expression):
        return self._ask("eval", expression)

    def wait_for(self, expression, seconds=120):
        self._wait(lambda: self.value(expression), expression, seconds)

    def log(self):
        paths = [self.folder / "log", *(self.folder / "temp").glob("*.crash.txt")]
        return "".join(path.read_text() for path in paths)

    def new_file(self):
        """An empty scene that was never saved, with our tab showing."""
        self.run("bpy.ops.wm.read_homefile(use_empty=True)")
        self.run("view('UI')['area'].spaces.active.show_region_ui = True")
        self.settle()
        self.run("view('UI')['region'].active_panel_category = 'Directional AO'")
        self.run("view('UI')['region'].tag_redraw()")
        self.settle()

    def settle(self):
        """Let Blender handle the input so far, and draw the outcome."""
        self.value("None")
        self.value("None")

    def send(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self.environment, check=True)
        self.settle()

    def key(self, keys):
        self.send("key", keys)

    def point_at_viewport(self):
        left, top, right, bottom = self.value("box('WINDOW')")
        self.send("mousemove", (left + right) // 2, (top + bottom) // 2)

    def point_at(self, widget, across=0.7):
        """Move down the sidebar to the first operator or property whose Python name contains `widget`.

        `across` is where to look, from 0 at the sidebar's left edge to 1 at its right.
        """
        left, top, right, bottom = self.value("box('UI')")
        seen = []
        for y in range(top + 2 * ROW_STEP, bottom, ROW_STEP):
            self.send("mousemove", int(left + (right - left) * across), y)
            seen.append(self.value("hovered()"))
            if widget in seen[-1]:
                return
        raise AssertionError(f"The sidebar has no {widget}, only {sorted(set(seen))}")

    def click(self, widget, across=0.7):
        self.point_at(widget, across)
        self.send("click", 1)

    def screenshot(self, name, region="WINDOW"):
        """A region's pixels, (height, width, 3) in 0-255. The whole screen is kept in build/screenshots."""
        self.settle()
        picture = ImageGrab.grab(xdisplay=self.environment["DISPLAY"])
        SCREENSHOTS.mkdir(parents=True, exist_ok=True)
        picture.save(SCREENSHOTS / f"{name}.png")
        return np.asarray(picture.crop(self.value(f"box({region!r})")), float)

    def _ask(self, mode, source):
        reply = self.folder / "reply"
        (self.folder / "draft").write_text(json.dumps([mode, source]))
        (self.folder / "draft").replace(self.folder / "request")
        self._wait(reply.exists, source, seconds=120)
        answer = json.loads(reply.read_text())
        reply.unlink()
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def _wait(self, condition, what, seconds):
        deadline = time.monotonic() + seconds
        while not condition():
            assert self.process.poll() is None, f"Blender has quit:\n{self.log()}"
            assert time.monotonic() < deadline, f"Waited {seconds} s for {what}\n{self.log()}"
            time.sleep(0.01)
