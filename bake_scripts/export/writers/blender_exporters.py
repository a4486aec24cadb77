"""Calling Blender's own exporters."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...blender.data.quiet import quiet
from ...blender.models.opening import last_line
from ...core.common.errors import DiraoError


@contextmanager
def exported(operator: Any, name: str, **options: Any) -> Iterator[Path]:
    """A temporary file from an exporter, which is given those of the options that this Blender has."""
    known = operator.get_rna_type().properties
    with TemporaryDirectory(prefix="dirao-") as folder:
        path = Path(folder, name)
        try:
            with quiet():
                operator(filepath=str(path), **{key: value for key, value in options.items() if key in known})
        except RuntimeError as error:
            kind = path.suffix[1:].upper()
            raise DiraoError(f"Blender could not write the {kind}: {last_line(error)}.") from error
        yield path
