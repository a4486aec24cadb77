"""Writing files safely."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from .errors import DiraoError

PARTIAL_PREFIX = ".dirao-partial-"
MAX_NAME_BYTES = 180  # leaves room for our suffixes within the usual limit of 255

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def safe_name(name: str) -> str:
    """A user's name as one path component that is valid on Linux, macOS and Windows."""
    name = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", name))
    name = name.encode(errors="replace")[:MAX_NAME_BYTES].decode(errors="ignore").strip(". ") or "_"
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name


class UniqueNames:
    """Hands out safe names that differ even on a file system that ignores letter case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return safe_name(name).casefold() in self._taken

    def reserve(self, name: str) -> None:
        self._taken.add(safe_name(name).casefold())

    def claim(self, name: str) -> str:
        unique = stem = safe_name(name)
        copies = 1
        while unique.casefold() in self._taken:
            copies += 1
            unique = f"{stem}_{copies}"
        self._taken.add(unique.casefold())
        return unique


def require_writable(folder: Path) -> None:
    """Make the folder and prove that it takes files, before any long work."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise DiraoError(f'Cannot write to "{folder}": {error.strerror}. Choose another folder.') from error


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a path to write, with the same extension; it replaces `path` only if the block succeeds."""
    require_writable(path.parent)
    partial = path.with_name(f"{PARTIAL_PREFIX}{os.getpid()}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        raise DiraoError(f'Cannot write "{path}": {error.strerror or error}.') from error
    finally:
        partial.unlink(missing_ok=True)


def relative_path(path: Path, folder: Path) -> str:
    """A path to store, which survives moving both together; absolute if it is on another Windows drive."""
    path, folder = path.absolute(), folder.absolute()
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()


def plain_path(path: Path) -> Path:
    """Absolute and with no "..". Links stay, since they may be what makes it the same on every machine."""
    return Path(os.path.normpath(path.absolute()))
