"""Putting all of a bake's files in place, or none."""

import dataclasses
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .files import PARTIAL_PREFIX, require_writable, whole_file
from .report import BakeReport


@contextmanager
def delivered(report: BakeReport, folder: Path | None) -> Iterator[BakeReport]:
    """Move a finished job's files to the artist's folder, if any. If the block fails, the old ones return."""
    if not folder:
        yield report
        return
    require_writable(folder)
    with TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=folder) as aside, ExitStack() as rollback:

        def move(path: Path) -> Path:
            target = folder / path.name
            with whole_file(target) as partial:
                shutil.move(path, partial)
                if target.is_file():
                    rollback.callback(target.replace(Path(aside, path.name)).replace, target)
            rollback.callback(target.unlink)
            return target

        maps = [
            dataclasses.replace(
                baked,
                path=baked.path and move(baked.path),
                passes={name: move(path) for name, path in baked.passes.items()},
            )
            for baked in report.maps
        ]
        yield dataclasses.replace(report, maps=maps)
        rollback.pop_all()
