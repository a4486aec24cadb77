"""Putting finished files in place, without ever replacing someone's work unasked."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..core.common.errors import DiraoError
from ..core.common.ownership import Owner, owner_of
from ..core.common.safe_files import read_existing, write_if_changed
from ..core.common.wording import listed

LEDGER_NAME = ".dirao-export.json"
LEDGER_FORMAT = 1


def digest(content: bytes) -> str:
    """Ignores line endings, which version control changes."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def file_digest(path: Path) -> str | None:
    content = read_existing(path)
    return None if content is None else digest(content)


def refuse(obstacles: Sequence[tuple[Path, str]]) -> None:
    """Stop if any file, given with the reason why, may not be replaced."""
    if obstacles:
        named = listed([f'"{path}" {reason}' for path, reason in obstacles])
        raise DiraoError(f"Nothing was exported: {named}. Choose another name, or turn on overwrite.")


def deliver(files: Mapping[str, bytes], folder: Path, overwrite: bool) -> list[Path]:
    """Write files by name into a folder, where a hidden ledger remembers which are ours."""
    written, digests = _read_ledger(folder), {name: digest(content) for name, content in files.items()}
    owners = {name: owner_of(file_digest(folder / name), written.get(name), digests[name]) for name in files}
    if not overwrite:
        refuse([(folder / name, owner.value) for name, owner in owners.items() if owner != Owner.US])
    for name, content in files.items():  # recorded one by one, so that a killed export blocks no later one
        write_if_changed(folder / name, content)
        written[name] = digests[name]
        ledger = json.dumps({"format": LEDGER_FORMAT, "files": written}, indent=1, sort_keys=True)
        write_if_changed(folder / LEDGER_NAME, ledger.encode())
    return [folder / name for name in files]


def _read_ledger(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads(read_existing(folder / LEDGER_NAME) or b"")["files"])
    except (ValueError, KeyError, TypeError):  # with no ledger to trust, no file counts as ours
        return {}
