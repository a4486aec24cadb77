"""Errors that users can act on."""


class DiraoError(Exception):
    """One line that names the thing, the cause and the way out. Shown without a traceback."""


class SettingsError(DiraoError):
    """An option's name or value is wrong, whatever the input."""
