"""From files, folders and patterns to model files."""

import glob
import os
import unicodedata
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from ...blender.models.formats import MODEL_SUFFIXES
from ...core.common.errors import DiraoError
from ...core.common.safe_files import plain_path, relative_path
from ..receipt import RECEIPT_FILE, Receipt


def find_models(inputs: Iterable[str], start: Path) -> list[Path]:
    """Absolute paths, each file once. A named file that is missing stays in, to fail by name."""
    models: dict[str, Path] = {}
    for text in inputs:
        for path in _expand(text, start):
            models.setdefault(os.path.realpath(path), path)
    return list(models.values())


def matches(source: Path, patterns: Iterable[str], start: Path) -> bool:
    """Whether a pattern covers the end of the file's path from `start`, or one of its folders."""
    paths = _folded(f"/{relative_path(source, start)}/"), _folded(f"{source.as_posix()}/")
    for pattern in patterns:
        absolute = Path(pattern).is_absolute()
        text = _folded(pattern.removeprefix("./").rstrip("/").replace("**/", "*"))
        for spelling in (text, glob.escape(text)):
            if fnmatchcase(paths[absolute], f"{spelling}/*" if absolute else f"*/{spelling}/*"):
                return True
    return False


def _folded(text: str) -> str:
    """Job files travel between systems that differ on letter case and on how to store accents."""
    return unicodedata.normalize("NFC", text).casefold()


def _expand(text: str, start: Path) -> list[Path]:
    path = plain_path(start / text)
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        found = list(_walk(path))
    elif os.path.lexists(path) or glob.escape(text) == text:
        return [path]
    else:
        # A Windows user's *.fbx also means *.FBX.
        suffix = Path(text).suffix if Path(text).suffix.lower() in MODEL_SUFFIXES else ""
        pattern = text.removesuffix(suffix) + "".join(f"[{c.lower()}{c.upper()}]" for c in suffix)
        hits = sorted(glob.glob(pattern, root_dir=start, recursive=True))  # noqa: PTH207 (may be absolute)
        found = [model for hit in hits for model in _walk(plain_path(start / hit))]
    if not found:
        raise DiraoError(f'There is no model in "{text}". Models end in {", ".join(MODEL_SUFFIXES)}.')
    return found


def _walk(top: Path) -> Iterator[Path]:
    """The models at or under a path, less hidden ones and those that a bake wrote."""
    if not top.is_dir():
        if top.suffix.lower() in MODEL_SUFFIXES and not _is_output(top):
            yield top
        return
    visited = set()
    for folder, subfolders, names in os.walk(top, onerror=_refuse, followlinks=True):
        visited.add(os.path.realpath(folder))
        shown = sorted(name for name in subfolders if not name.startswith("."))
        subfolders[:] = [name for name in shown if os.path.realpath(Path(folder, name)) not in visited]
        for name in sorted(names):
            if not name.startswith("."):
                yield from _walk(Path(folder, name))


def _is_output(path: Path) -> bool:
    receipts = ((folder, Receipt.read(folder)) for folder in path.parents if (folder / RECEIPT_FILE).exists())
    return any(receipt and relative_path(path, folder) in receipt.written for folder, receipt in receipts)


def _refuse(error: OSError) -> None:
    raise DiraoError(f'Cannot read the folder "{error.filename}": {error.strerror}.')
