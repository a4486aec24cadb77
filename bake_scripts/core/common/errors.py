"""Errors that users can act on."""

import traceback


class DiraoError(Exception):
    """One line that names the thing, the cause and the way out. Shown without a traceback."""


class SettingsError(DiraoError):
    """An option's name or value is wrong, whatever the input."""


def describe(error: Exception) -> str:
    """One line for any error, expected or not."""
    if isinstance(error, DiraoError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Try a smaller size."
    return " ".join(f"Unexpected {type(error).__name__}: {error}".split())


def bug_report(error: Exception) -> str:
    """What a developer needs if the error was not expected: a traceback, or a crashed worker's last words."""
    if isinstance(error, DiraoError):
        return "".join(getattr(error, "__notes__", ()))
    return "".join(traceback.format_exception(error))
