"""What the panel's buttons run in a background Blender. Arguments and results fit in JSON."""

from pathlib import Path
from typing import Any

from ..bake import check as checking
from ..bake.pipeline import bake_maps
from ..bake.settings import BakeSettings
from ..core.common.progress import Progress
from .scene_transfer import SceneTransfer, received_scene


def bake(transfer: SceneTransfer, settings: dict[str, Any], folder: str, progress: Progress) -> None:
    """Leaves the maps and the saved report in the folder."""
    with received_scene(transfer) as objects:
        report = bake_maps(objects, BakeSettings.from_mapping(settings), Path(folder), progress)
    report.save(Path(folder))


def check(transfer: SceneTransfer, settings: dict[str, Any], progress: Progress) -> dict[str, Any]:
    with received_scene(transfer) as objects:
        progress(0.5, "Reading the scene")
        found = checking.check(objects, BakeSettings.from_mapping(settings))
    notes = [*found.notes, *map(str, found.maps)]
    return {"headline": found.headline, "notes": notes, "warnings": found.warnings}
