"""What the Export button runs in a background Blender. Arguments and results fit in JSON."""

from pathlib import Path
from typing import Any

from ..errors import DiraoError
from ..handover import Handover, taken_over
from ..pipeline import bake_maps
from ..progress import Progress, portion
from ..scene.results import apply_report
from ..settings import BakeSettings
from .delivery import ExportReport
from .exporting import BAKE_SHARE, export_and_discard, unbaked
from .settings import ExportSettings


def bake_and_export(
    handover: Handover,
    settings: dict[str, Any],
    path: str,
    bake_settings: dict[str, Any] | None,
    folder: str,
    progress: Progress,
) -> dict[str, Any]:
    """Leaves any bake in the folder. If the export then fails, its error is returned, to save the bake."""
    report = ExportReport()
    with taken_over(handover) as objects:
        if bake_settings:
            chosen = BakeSettings.from_mapping(bake_settings)
            baked = bake_maps(unbaked(objects), chosen, Path(folder), portion(progress, 0, BAKE_SHARE))
            baked.save(Path(folder))
            apply_report(baked, pack=False)
            progress = portion(progress, BAKE_SHARE, 1)
        try:
            export_and_discard(objects, ExportSettings.from_mapping(settings), Path(path), report, progress)
        except DiraoError as error:
            if not bake_settings:
                raise
            return {"error": str(error)}
    return report.to_mapping()
