"""Putting all of a bake's files in place, or none."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.common.safe_files import replacing
from ..report import BakeReport


@contextmanager
def delivered(report: BakeReport, folder: Path | None) -> Iterator[BakeReport]:
    """Move a finished job's files to the artist's folder, if any. If the block fails, the old ones return."""
    if not folder:
        yield report
        return
    moved = report.with_paths(lambda path: folder / path.name)
    with replacing(dict(zip(moved.paths, report.paths, strict=True))):
        yield moved
