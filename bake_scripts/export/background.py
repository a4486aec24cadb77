"""What the Export button runs in a background Blender. Arguments and results fit in JSON."""

from pathlib import Path
from typing import Any

from ..background.handover import Handover, taken_over
from ..errors import DiraoError
from ..pipeline import bake_maps
from ..progress import Progress, portion
from ..scene.results import apply_report
from ..settings import BakeSettings
from .delivery import ExportReport
from .exporting import BAKE_SHARE, export_and_discard, to_bake
from .settings import ExportSettings


def bake_and_export(
    handover: Handover,
    settings: dict[str, Any],
    path: str,
    bake_settings: dict[str, Any],
    folder: str,
    progress: Progress,
) -> dict[str, Any]:
    """Leaves any bake in the folder. If the export then fails, its error is returned, to save the bake."""
    report, chosen = ExportReport(), BakeSettings.from_mapping(bake_settings)
    with taken_over(handover) as objects:
        if missing := to_bake(objects, chosen):
            baked = bake_maps(missing, chosen, Path(folder), portion(progress, 0, BAKE_SHARE))
            baked.save(Path(folder))
            apply_report(baked, pack=False)
            progress = portion(progress, BAKE_SHARE, 1)
        try:
            export_and_discard(objects, ExportSettings.from_mapping(settings), Path(path), report, progress)
        except DiraoError as error:
            if not missing:
                raise
            return {"baked": True, "error": str(error)}
    return {"baked": bool(missing), **report.to_mapping()}
