"""The reports of a batch: JSON for programs and a page for people."""

import dataclasses
import json
from collections import Counter
from pathlib import Path
from typing import Any

from ...core.common.errors import DiraoError
from ...core.common.safe_files import whole_file
from ...core.common.version import VERSION
from ..asset import BAKED, FAILED, UP_TO_DATE, Asset, Outcome
from .page import page

FORMAT_VERSION = 1
INTERRUPTED = "The run was interrupted. Run it again to finish."
REPORT_FILES = JSON_FILE, PAGE_FILE = "dirao-report.json", "dirao-report.html"


def summarise(outcomes: list[Outcome], assets: list[Asset], seconds: float) -> dict[str, Any]:
    """Failures first, then assets with warnings. An asset with no outcome has failed, by interruption."""
    unreached = {str(asset.source): asset for asset in assets}
    for outcome in outcomes:
        del unreached[outcome.source]
    outcomes = [*outcomes, *(asset.failure(DiraoError(INTERRUPTED)) for asset in unreached.values())]
    counts = Counter(outcome.status for outcome in outcomes)
    ordered = sorted(outcomes, key=lambda outcome: (not outcome.error, not outcome.warnings, outcome.source))
    return {
        "format": FORMAT_VERSION,
        "version": VERSION,
        "seconds": seconds,
        "counts": {status: counts[status] for status in (FAILED, BAKED, UP_TO_DATE)},
        "assets": [dataclasses.asdict(outcome) for outcome in ordered],
    }


def write_reports(summary: dict[str, Any], folder: Path) -> None:
    with whole_file(folder / JSON_FILE) as partial:
        partial.write_text(json.dumps(summary, indent=1))
    with (
        whole_file(folder / PAGE_FILE) as partial,
        partial.open("w", encoding="utf-8", errors="replace") as file,
    ):
        file.writelines(page(summary))
