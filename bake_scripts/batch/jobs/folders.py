"""Which folder each asset writes to. No two share one, and each keeps its own from run to run."""

import os
from collections import Counter
from pathlib import Path

from ...core.common.safe_files import UniqueNames, plain_path, safe_name
from ..receipt import Receipt
from ..reports.summary import REPORT_FILES


def assign_folders(sources: list[Path], output: Path) -> dict[Path, Path]:
    """Each is named after its file; namesakes add their extension or their parent folder's name."""
    names = UniqueNames()
    owners = _owners(output)
    for name in (*REPORT_FILES, *owners.values()):
        names.reserve(name)
    chosen = {source: owners[key] for source in sources if (key := os.path.realpath(source)) in owners}

    stems = Counter(_stem(source) for source in sources)
    siblings = Counter((source.parent, _stem(source)) for source in sources)
    newcomers = sorted(source for source in sources if source not in chosen)
    for source in sorted(newcomers, key=lambda source: stems[_stem(source)] > 1):
        name = source.stem
        if stems[_stem(source)] > 1 or name in names:
            beside_namesake = siblings[source.parent, _stem(source)] > 1
            name = (
                f"{name}_{source.suffix[1:].lower()}" if beside_namesake else f"{source.parent.name}_{name}"
            )
        chosen[source] = names.claim(name)
    return {source: output / chosen[source] for source in sources}


def _stem(source: Path) -> str:
    return safe_name(source.stem).casefold()


def _owners(output: Path) -> dict[str, str]:
    """The folders of earlier runs, by their input, if that still exists."""
    receipts = {folder: Receipt.read(folder) for folder in sorted(output.iterdir(), reverse=True)}
    owners = {
        os.path.realpath(plain_path(folder / receipt.source)): folder.name
        for folder, receipt in receipts.items()
        if receipt
    }
    return {source: name for source, name in owners.items() if Path(source).exists()}
