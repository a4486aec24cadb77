"""One export: what leaves, from which file, and where it goes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import bpy

from ..core.common.ownership import Origin
from ..core.common.progress import Progress
from .report import ExportReport
from .settings import ExportSettings


class ExportSource(NamedTuple):
    """What is known of the open file's past."""

    origin: Origin | None
    """None where the caller keeps its own record of the files."""
    imported: Path | None = None
    """The model file that was opened, and has had nothing but a bake done to it since."""
    whole: bool = False
    """All of it is exported, and not some chosen objects."""


@dataclass(frozen=True)
class ExportJob:
    objects: Sequence[bpy.types.Object]
    """Those that are drawn, with a map or without."""
    sculpts: Sequence[bpy.types.Object]
    """And cages: what served only the bake."""
    source: ExportSource
    settings: ExportSettings
    name: str
    path: Path
    progress: Progress
    report: ExportReport = field(default_factory=ExportReport)
