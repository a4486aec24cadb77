"""The bake as one Python call."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

from ..core.common.errors import SettingsError
from ..core.common.progress import Progress, silent
from ..core.common.safe_files import require_writable
from .pipeline import bake_maps
from .report import BakeReport
from .results.map_folder import delivered
from .results.storing import apply_report
from .settings import BakeSettings


def bake(
    objects: Iterable[bpy.types.Object],
    settings: BakeSettings | None = None,
    folder: Path | str | None = None,
    progress: Progress = silent,
) -> BakeReport:
    """Bake objects of the open scene, and store the maps on them for preview and export.

    With a folder the images are files there; without one they are packed into the .blend.
    """
    objects, settings = list(objects), settings or BakeSettings()
    destination = None if folder is None else Path(bpy.path.abspath(str(folder))).resolve()
    if destination:
        require_writable(destination)
    elif settings.keep_passes:
        raise SettingsError("The passes are files, so keep_passes needs a folder.")
    with (
        TemporaryDirectory(prefix="dirao-") as temporary,
        delivered(bake_maps(objects, settings, Path(temporary), progress), destination) as report,
    ):
        report = apply_report(report, pack=not destination)
    return report if destination else report.with_paths(lambda _: None)
