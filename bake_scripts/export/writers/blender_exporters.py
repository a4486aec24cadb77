"""Calling Blender's own exporters."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...blender.data.quiet import quiet
from ...blender.models.opening import last_line, require_addon
from ...core.common.errors import DiraoError


def run_exporter(
    operator: Callable[..., set[str]], suffix: str, edit: Callable[[Path], None] | None = None, **options: Any
) -> bytes:
    """The file that an exporter writes, after `edit` has changed it."""
    require_addon(suffix)
    with TemporaryDirectory() as folder:
        path = Path(folder, f"model{suffix}")
        try:
            with quiet():
                operator(filepath=str(path), **options)
        except RuntimeError as error:
            raise DiraoError(
                f"Blender could not write the {suffix[1:].upper()}: {last_line(error)}."
            ) from error
        if edit:
            edit(path)
        return path.read_bytes()
