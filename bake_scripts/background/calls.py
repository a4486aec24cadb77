"""What the panel's buttons run in a background Blender. Arguments and results fit in JSON."""

from pathlib import Path
from typing import Any

from .. import compositing
from ..composite_settings import CompositeSettings
from ..pipeline import bake_maps
from ..progress import Progress
from ..relief import bake_relief
from ..relief_settings import ReliefSettings
from ..scene import check as checking
from ..settings import BakeSettings
from .handover import Handover, taken_over


def bake(handover: Handover, settings: dict[str, Any], folder: str, progress: Progress) -> None:
    """Leaves the maps and the saved report in the folder."""
    with taken_over(handover) as objects:
        report = bake_maps(objects, BakeSettings.from_mapping(settings), Path(folder), progress)
    report.save(Path(folder))


def check(handover: Handover, settings: dict[str, Any], progress: Progress) -> dict[str, Any]:
    with taken_over(handover) as objects:
        progress(0.5, "Reading the scene")
        found = checking.check(objects, BakeSettings.from_mapping(settings))
    notes = [*found.notes, *map(str, found.maps)]
    return {"headline": found.headline, "notes": notes, "warnings": found.warnings}


def relief(source: str, output: str, settings: dict[str, Any], progress: Progress) -> None:
    """Leaves the saved report beside the map."""
    report = bake_relief(Path(source), Path(output), ReliefSettings.from_mapping(settings), progress)
    report.save(Path(output).parent)


def composite(images: list[str], output: str, settings: dict[str, Any], progress: Progress) -> str:
    """`images` are the positive sky, the negative sky and perhaps the AO. Returns the map's record."""
    progress(0.5, "Compositing")
    positive, negative, *ao = map(Path, images)
    chosen = CompositeSettings.from_mapping(settings)
    return compositing.composite(positive, negative, ao[0] if ao else None, Path(output), chosen).to_json()
