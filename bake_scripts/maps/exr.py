"""32-bit float OpenEXR files."""

import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DiraoError

MAGIC = b"\x76\x2f\x31\x01"
MAX_HEADER_BYTES = 1 << 20
_ATTRIBUTE = re.compile(rb"([^\0]+)\0([^\0]+)\0(.{4})", re.DOTALL)


def write(path: Path, pixels: NDArray[Any], texts: Mapping[str, str]) -> None:
    library = _library()
    header = {"compression": library.ZIP_COMPRESSION, "type": library.scanlineimage, **texts}
    try:
        library.File(header, {"RGBA": np.ascontiguousarray(pixels[::-1])}).write(str(path))
    except RuntimeError as error:
        raise OSError(str(error)) from error


def read_texts(path: Path) -> dict[str, str]:
    return {name: value.decode() for name, (kind, value) in _header(path).items() if kind == b"string"}


def read_size(path: Path) -> tuple[int, int]:
    left, top, right, bottom = np.frombuffer(_header(path)["dataWindow"][1].ljust(16), "<i4", 4).tolist()
    return right - left + 1, bottom - top + 1


def _header(path: Path) -> dict[str, tuple[bytes, bytes]]:
    """Types and bytes. The OpenEXR package would crash a Blender that uses the system's OpenEXR."""
    with path.open("rb") as file:
        data = file.read(MAX_HEADER_BYTES)
    if not data.startswith(MAGIC):
        raise OSError("it is damaged or not an EXR file")
    attributes, at = {}, len(MAGIC) + 4
    while match := _ATTRIBUTE.match(data, at):
        at = match.end() + int.from_bytes(match[3], "little")
        attributes[match[1].decode("latin-1")] = match[2], data[match.end() : at]
    return attributes


def _library() -> Any:
    try:
        return import_module("OpenEXR")
    except ImportError as error:
        raise DiraoError("EXR files need the OpenEXR package, which the extension's zip installs.") from error
