"""Operators whose work runs in a background Blender, one at a time, while this one stays live."""

import time
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Context, Event, Operator, UILayout

from ...bake_scripts.background.worker import Worker
from ...bake_scripts.core.common.errors import DiraoError, describe
from . import notices
from .notices import Notice
from .sidebar import redraw_sidebars

POLL_SECONDS = 0.1
SECONDS_BEFORE_ESTIMATE = 1.0
SHARE_BEFORE_ESTIMATE = 0.02
REPORT_LEVELS = {"warning": "WARNING", "error": "ERROR"}


@dataclass
class RunningJob:
    title: str
    worker: Worker = field(default_factory=Worker)
    timer: bpy.types.Timer | None = None
    done: float = 0.0
    label: str = "Starting"
    first_heard: tuple[float, float] | None = None
    """The time and the share done at the first report, so that Blender's start-up skews no estimate."""

    def progress(self, done: float, label: str) -> None:
        self.done, self.label = done, label
        self.first_heard = self.first_heard or (time.monotonic(), done)

    def status(self) -> str:
        then, done_then = self.first_heard or (time.monotonic(), self.done)
        return status_text(self.done, self.done - done_then, time.monotonic() - then)


running: RunningJob | None = None


def status_text(done: float, gained: float, seconds: float) -> str:
    """The share that is done, and the time left if the rate of `gained` in `seconds` holds."""
    if seconds < SECONDS_BEFORE_ESTIMATE or gained < SHARE_BEFORE_ESTIMATE:
        return f"{done:.0%}"
    return f"{done:.0%}, {duration_text(seconds * (1 - done) / gained)} left"


def duration_text(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def stop() -> None:
    """End the running job, if any, and delete all that it has made."""
    global running
    job, running = running, None
    if job:
        if job.timer:
            bpy.context.window_manager.event_timer_remove(job.timer)
        job.worker.close()
        _redraw_progress(bpy.context)


class BackgroundOperator:
    """Mixin: a click runs the job under a progress bar until Esc, and a script's call waits for it.

    Subclasses define `start` and `finish`. Between the two the artist may edit and undo, so keep no
    Blender data on the operator. Either may raise DiraoError.
    """

    bl_label: str
    bl_options = {"UNDO"}  # not REGISTER: the redo panel would run the job again, blocking
    report: Any
    poll_message_set: Any

    def start(self, context: Context, worker: Worker) -> None:
        """Call `worker.start`. Files for both sides go in `worker.folder`."""
        raise NotImplementedError

    def finish(self, context: Context, result: Any) -> list[Notice]:
        """Use the result, before the worker's folder is deleted. The first notice is the headline."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        if running:
            cls.poll_message_set(f"{running.title} is running; wait for it, or press Esc")
        return not running

    def execute(self, context: Context) -> set[str]:
        try:
            job = self._begin(context)
            return self._conclude(context, job.worker.wait(job.progress))
        except DiraoError as error:
            return self._fail(error)
        finally:
            stop()

    def invoke(self, context: Context, event: Event) -> set[str]:
        try:
            job = self._begin(context)
        except Exception as error:
            return self._fail(error)
        job.timer = context.window_manager.event_timer_add(POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if self._job is not running:  # the Cancel button
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "ESC" and event.value == "PRESS":
            cancel_running()
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        ended = self._job.worker.poll(self._job.progress)
        _redraw_progress(context)
        if not ended or _artist_is_mid_action(context):
            return {"PASS_THROUGH"}
        try:
            return self._conclude(context, self._job.worker.result())
        except Exception as error:
            return self._fail(error)

    def cancel(self, context: Context) -> None:
        """Blender calls this when it loads another file or closes the window."""
        if self._job is running:
            stop()

    def _begin(self, context: Context) -> RunningJob:
        global running
        notices.show([])
        running = self._job = RunningJob(self.bl_label)
        self.start(context, running.worker)
        return self._job

    def _conclude(self, context: Context, result: Any) -> set[str]:
        notices.show(self.finish(context, result))
        stop()
        for notice in reversed(notices.current):  # the status bar shows the last
            self.report({REPORT_LEVELS.get(notice.kind, "INFO")}, notice.text)
        return {"FINISHED"}

    def _fail(self, error: Exception) -> set[str]:
        if running and running.worker.poll():
            print(running.worker.log())  # for bug reports: it holds the traceback of a crash
        stop()
        message = f"{self.bl_label} failed. {describe(error)}"
        notices.show([Notice("error", message)])
        self.report({"ERROR"}, message)
        if not isinstance(error, DiraoError):
            raise error
        return {"CANCELLED"}


def cancel_running() -> None:
    if running:
        notices.show([Notice("note", f"{running.title} cancelled. Nothing was changed.")])
        stop()


def draw_progress(layout: UILayout) -> None:
    assert running
    row = layout.row(align=True)
    row.progress(factor=running.done, text=running.status())
    row.operator(DIRAO_OT_cancel.bl_idname, text="", icon="X")
    layout.label(text=running.label, icon="TIME", translate=False)


def _draw_status_bar(header: bpy.types.Header, context: Context) -> None:
    """Beside Blender's own jobs, for when the Bake panel is out of sight."""
    if running:
        row = header.layout.row(align=True)
        row.ui_units_x = 12
        row.progress(factor=running.done, text=f"{running.title}: {running.status()}")
        row.operator(DIRAO_OT_cancel.bl_idname, text="", icon="X")


def _redraw_progress(context: Context) -> None:
    redraw_sidebars()
    if context.workspace and not _artist_is_mid_action(context):  # whose hints are in the status bar
        context.workspace.status_text_set_internal(None)  # the only way to redraw it


def _artist_is_mid_action(context: Context) -> bool:
    """A drag or a stroke holds pointers into the very meshes that a result may change."""
    operators = [op for window in context.window_manager.windows for op in window.modal_operators]
    return any("BLOCKING" in op.bl_options or op.macros for op in operators)


class DIRAO_OT_cancel(Operator):
    """Stop the running job and change nothing (Esc)"""

    bl_idname = "directional_ao.cancel"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    def execute(self, context: Context) -> set[str]:
        cancel_running()
        return {"FINISHED"}


def register() -> None:
    bpy.utils.register_class(DIRAO_OT_cancel)
    bpy.types.STATUSBAR_HT_header.append(_draw_status_bar)


def unregister() -> None:
    bpy.types.STATUSBAR_HT_header.remove(_draw_status_bar)
    bpy.utils.unregister_class(DIRAO_OT_cancel)
