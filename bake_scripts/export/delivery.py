"""Putting finished files in place, without ever replacing someone's work unasked."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import DiraoError
from ..files import whole_file
from ..wording import listed

LEDGER_NAME = ".dirao-export.json"
LEDGER_FORMAT = 1


@dataclass
class ExportReport:
    model: Path = Path()
    """The model file, or the package that holds it."""
    files: list[Path] = field(default_factory=list)
    """Every file of the export but .meta files, whether or not it had to be written again."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def to_mapping(self) -> dict[str, object]:
        """Plain values for JSON, which `from_mapping` reads back."""
        return {**vars(self), "model": str(self.model), "files": [str(path) for path in self.files]}

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any]) -> "ExportReport":
        return cls(Path(values["model"]), [*map(Path, values["files"])], values["notes"], values["warnings"])


def digest(content: bytes) -> str:
    """Ignores line endings, which version control changes."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def read_existing(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise DiraoError(f'Cannot read "{path}": {error.strerror}.') from error


def write_if_changed(path: Path, content: bytes) -> None:
    """An engine imports a file again whenever it is written."""
    if read_existing(path) != content:
        with whole_file(path) as partial:
            partial.write_bytes(content)


def refuse(obstacles: Sequence[tuple[Path, str]]) -> None:
    """Stop if any file, given with the reason why, may not be replaced."""
    if obstacles:
        named = listed([f'"{path}" {reason}' for path, reason in obstacles])
        raise DiraoError(f"Nothing was exported: {named}. Choose another name, or turn on overwrite.")


def reason_to_spare(known: bool) -> str:
    return "was edited since the last export" if known else "is not from an earlier export"


def deliver(files: Mapping[str, bytes], folder: Path, overwrite: bool) -> list[Path]:
    """Write files by name into a folder, where a hidden ledger remembers which are ours."""
    written = _read_ledger(folder)
    digests = {name: digest(content) for name, content in files.items()}
    found = {name: read_existing(folder / name) for name in files if not overwrite}
    refuse(
        [
            (folder / name, reason_to_spare(name in written))
            for name, content in found.items()
            if content is not None and digest(content) not in (written.get(name), digests[name])
        ]
    )
    for name, content in files.items():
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
