"""The hidden file in an asset's folder that says what was made there, and from what."""

import dataclasses
import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..files import whole_file
from ..version import VERSION
from .asset import Asset

RECEIPT_FILE = ".dirao.json"
THUMBNAIL_FILE = ".dirao-thumbnail.png"


@dataclass(frozen=True)
class Receipt:
    """All paths start from the asset's folder, so a library can move together with its maps."""

    source: str
    recipe: str = ""
    """Empty while the files are being replaced."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The digests of the source and of the files that it refers to."""
    outputs: dict[str, str] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    """What the bake reported, for the runs that skip it."""

    @classmethod
    def read(cls, folder: Path) -> "Receipt | None":
        try:
            receipt = cls(**json.loads((folder / RECEIPT_FILE).read_bytes()))
            inside = all(
                (folder / name).resolve().is_relative_to(folder.resolve()) for name in receipt.outputs
            )
        except (OSError, ValueError, TypeError):
            return None
        return receipt if inside else None

    def write(self, folder: Path) -> None:
        with whole_file(folder / RECEIPT_FILE) as partial:
            partial.write_text(json.dumps(dataclasses.asdict(self), indent=1))

    def is_current(self, asset: Asset) -> bool:
        files = self.inputs | self.outputs
        files = {name: known for name, known in files.items() if not is_adopted(asset.folder / name)}
        return (
            self.recipe == recipe(asset)
            and locate(asset.folder, self.source).resolve() == asset.source.resolve()
            and all(digest(locate(asset.folder, name)) == known for name, known in files.items())
        )


def is_adopted(path: Path) -> bool:
    """Unity rewrites the .meta file that an export starts it off with, and the file is then its own."""
    return path.suffix == ".meta" and path.exists()


def locate(folder: Path, name: str) -> Path:
    """Undo `relative_path`, which does not follow links either."""
    return Path(os.path.normpath(folder / name))


def recipe(asset: Asset) -> str:
    """A digest of all that decides the result, but for the files."""
    settings = asset.settings.to_mapping()
    del settings["time_limit"]
    text = json.dumps([VERSION, settings, asset.objects, asset.trust_scripts], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def digest(path: Path) -> str:
    """Of a file's content; empty if it cannot be read, so that a texture which turns up is a change."""
    try:
        if not path.is_file():  # a model can name a device or a pipe, which never ends
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return ""
