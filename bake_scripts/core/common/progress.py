"""How long jobs tell their caller where they are."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share of the job that is done, 0 to 1, and what is being worked on."""


def silent(done: float, label: str) -> None:
    """The progress of a caller that does not want any."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that fills `start` to `end` of the whole job."""
    return lambda done, label: progress(start + (end - start) * done, label)
