"""What an export wrote."""

from dataclasses import dataclass, field
from pathlib import Path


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
        """Plain values for JSON."""
        return {**vars(self), "model": str(self.model), "files": [str(path) for path in self.files]}
