"""One model file's share of a batch, and what became of it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.common.errors import bug_report, describe
from .settings import AssetSettings

BAKED, UP_TO_DATE, FAILED = "baked", "up to date", "failed"
DRAWING = "Drawing the thumbnail"


@dataclass(frozen=True)
class Asset:
    source: Path
    """Absolute, as is the folder: a farm's workers start elsewhere."""
    folder: Path
    settings: AssetSettings
    objects: tuple[str, ...] = ()
    trust_scripts: bool = False
    force: bool = False
    thumbnail: bool = False
    is_open: bool = False
    """Bake what this Blender has open, which `source` only names."""
    inputs_inside: tuple[Path, ...] = ()
    """The batch's inputs that lie in the folder, and must never be replaced."""

    def failure(self, error: Exception, seconds: float = 0.0) -> "Outcome":
        return Outcome(
            str(self.source), str(self.folder), FAILED, seconds, describe(error), bug_report(error)
        )


@dataclass(frozen=True)
class Outcome:
    source: str
    folder: str
    status: str
    seconds: float
    error: str = ""
    log: str = ""
    device: str = ""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    maps: list[dict[str, Any]] = field(default_factory=list)
    """As in `BakeReport.to_mapping`, with paths that start from the folder."""
    files: list[str] = field(default_factory=list)
