"""The bake as one Python call."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

from .errors import SettingsError
from .pipeline import bake_maps
from .progress import Progress, silent
from .report import BakeReport
from .scene.results import apply_report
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
    if folder is not None:
        report = bake_maps(objects, settings, Path(bpy.path.abspath(str(folder))).resolve(), progress)
        apply_report(report, pack=False)
        return report
    if settings.keep_passes:
        raise SettingsError("The passes are files, so keep_passes needs a folder.")
    with TemporaryDirectory(prefix="dirao-") as temporary:
        report = bake_maps(objects, settings, Path(temporary), progress)
        apply_report(report, pack=True)
    return replace(report, maps=[replace(baked, path=None) for baked in report.maps])
