"""What an export wrote."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class ExportReport:
    model: Path = Path()
    """The model file, or the package that holds it."""
    files: list[Path] = field(default_factory=list)
    """Every file of the export but .meta files, whether or not it had to be written again."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    baked: bool = False
    """Whether some objects had to be baked first."""

    def to_mapping(self) -> dict[str, object]:
        """Plain values for JSON, which `from_mapping` reads back."""
        return {**vars(self), "model": str(self.model), "files": [str(path) for path in self.files]}

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any]) -> "ExportReport":
        return cls(**{**values, "model": Path(values["model"]), "files": [*map(Path, values["files"])]})
