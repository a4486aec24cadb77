"""The hidden file that says which files of a folder we wrote, and from what."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from .safe_files import read_existing

LEDGER_FORMAT = 1


@dataclass
class Ledger:
    path: Path
    digests: dict[str, str] = field(default_factory=dict)
    marks: dict[str, list[str]] = field(default_factory=dict)
    """Of each file's `Origin`."""

    @classmethod
    def read(cls, path: Path) -> "Ledger":
        try:
            values = json.loads(read_existing(path) or b"")
            marks = {name: words.split() for name, words in values.get("origins", {}).items()}
            return cls(path, dict(values["files"]), marks)
        except (ValueError, KeyError, TypeError, AttributeError):  # with none to trust, no file is ours
            return cls(path)

    def content(self) -> bytes:
        origins = {name: " ".join(marks) for name, marks in self.marks.items()}
        values = {"format": LEDGER_FORMAT, "files": self.digests, "origins": origins}
        return json.dumps(values, indent=1, sort_keys=True).encode()
