"""The files that go beside a model which does not embed them."""

from collections.abc import Callable, Hashable
from pathlib import Path

from ...core.common.safe_files import UniqueNames, safe_name
from ...core.images.signatures import file_head, media_type
from ..textures.pixels import left_out


class SideFiles:
    def __init__(self, stem: str, warnings: list[str]) -> None:
        self.files: dict[str, bytes] = {}
        """By their paths from the model's folder."""
        self._folder, self._warnings = f"{stem}_textures", warnings
        self._names, self._paths = UniqueNames(), dict[Hashable, str]()

    def add(self, key: Hashable, name: str, content: Callable[[], bytes]) -> str:
        """The path of the file with this key, which is made if it is new."""
        if key not in self._paths:
            stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
            self._paths[key] = f"{self._folder}/{self._names.claim(stem)}{dot}{safe_name(suffix) * bool(dot)}"
            self.files[self._paths[key]] = content()
        return self._paths[key]

    def copy_image(self, path: Path) -> str:
        """Empty, with a warning, if the file is missing or is no image."""
        if not media_type(file_head(path)):
            self._warnings.append(left_out(path.name))
            return ""
        return self.add(path.resolve(), path.name, path.read_bytes)
