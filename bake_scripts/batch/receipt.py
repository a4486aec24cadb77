"""The hidden file in an asset's folder that says what was made there, and from what."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.common.safe_files import plain_path, whole_file
from ..core.common.version import VERSION
from .asset import Asset

RECEIPT_FILE = ".dirao.json"
THUMBNAIL_FILE = ".dirao-thumbnail.png"


@dataclass(frozen=True)
class Receipt:
    """All paths start from the asset's folder, so a library can move together with its maps."""

    source: str
    recipe: str = ""
    """Empty while the files are being replaced. Another release's receipt only ever costs a new bake."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The digests of the source and of the files that it refers to."""
    outputs: dict[str, str] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    """What the bake reported, for the runs that skip it."""
    earlier: dict[str, str] = field(default_factory=dict)
    """What other runs wrote, such as another object's map. It is never deleted."""

    @property
    def written(self) -> dict[str, str]:
        return self.earlier | self.outputs

    @classmethod
    def read(cls, folder: Path) -> "Receipt | None":
        try:
            receipt = cls(**json.loads((folder / RECEIPT_FILE).read_bytes()))
            tables = receipt.inputs, receipt.outputs, receipt.details, receipt.earlier
        except (OSError, ValueError, TypeError):
            return None
        return receipt if isinstance(receipt.source, str) and all(type(t) is dict for t in tables) else None

    def write(self, folder: Path) -> None:
        with whole_file(folder / RECEIPT_FILE) as partial:
            partial.write_text(json.dumps(dataclasses.asdict(self), indent=1))

    def is_current(self, asset: Asset) -> bool:
        files = self.inputs | self.outputs
        files = {name: known for name, known in files.items() if not is_adopted(asset.folder / name)}
        return (
            self.recipe == recipe(asset)
            and plain_path(asset.folder / self.source).resolve() == asset.source.resolve()
            and all(sha256_of(plain_path(asset.folder / name)) == known for name, known in files.items())
        )


def is_adopted(path: Path) -> bool:
    """Unity rewrites the .meta file that an export starts it off with, which is no reason to bake again."""
    return path.suffix == ".meta" and path.exists()


def recipe(asset: Asset) -> str:
    """A digest of all that decides the result, but for the files."""
    settings = asset.settings.to_mapping()
    del settings["time_limit"]
    text = json.dumps([VERSION, settings, asset.objects, asset.trust_scripts], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def sha256_of(path: Path) -> str:
    """Empty if it cannot be read, so that a texture which turns up is a change."""
    try:
        if not path.is_file():  # a model can name a device or a pipe, which never ends
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return ""
