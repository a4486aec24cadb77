"""Writing files safely."""

import os
import re
import shutil
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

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
    partial = _hidden_twin(path)
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        raise DiraoError(f'Cannot write "{path}": {error.strerror or error}.') from error
    finally:
        partial.unlink(missing_ok=True)


def write_if_changed(path: Path, new: Path | bytes) -> None:
    """An unchanged file is left alone, because an engine imports again whatever has a new date."""
    if not _holds(path, new):
        with whole_file(path) as partial:
            _write(partial, new)


@contextmanager
def replacing(files: Mapping[Path, Path | bytes]) -> Iterator[None]:
    """Put the files that differ in place. After an error, here or in the block, the old ones return."""
    with ExitStack() as tidy, ExitStack() as rollback:
        for path, new in files.items():
            if _holds(path, new):
                continue
            with whole_file(path) as partial:
                _write(partial, new)
                if path.is_file():
                    old = path.replace(_hidden_twin(path, "old-"))
                    tidy.callback(old.unlink, missing_ok=True)
                    rollback.callback(old.replace, path)
            rollback.callback(path.unlink)
        yield
        rollback.pop_all()


def read_existing(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise DiraoError(f'Cannot read "{path}": {error.strerror}.') from error


def _write(path: Path, content: Path | bytes) -> None:
    with path.open("wb") as file, _opened(content) as source:
        shutil.copyfileobj(source, file)
        file.flush()
        os.fsync(file.fileno())


def _opened(content: Path | bytes) -> BinaryIO:
    return BytesIO(content) if isinstance(content, bytes) else content.open("rb")


def _holds(path: Path, content: Path | bytes) -> bool:
    with suppress(OSError), _opened(path) as old, _opened(content) as new:
        while (block := old.read(1 << 20)) == new.read(1 << 20):
            if not block:
                return True
    return False


def _hidden_twin(path: Path, kind: str = "") -> Path:
    return path.with_name(f"{PARTIAL_PREFIX}{os.getpid()}-{kind}{path.name}")


def relative_path(path: Path, folder: Path) -> str:
    """A path to store, which survives moving both together; absolute if it is on another Windows drive."""
    path, folder = path.absolute(), folder.absolute()
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()


def plain_path(path: Path) -> Path:
    """Absolute and with no "..". Links stay, since they may be what makes it the same on every machine."""
    return Path(os.path.normpath(path.absolute()))
