"""32-bit float OpenEXR files."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DiraoError


def write(path: Path, pixels: NDArray[Any], texts: Mapping[str, str]) -> None:
    library = _library()
    header = {"compression": library.ZIP_COMPRESSION, "type": library.scanlineimage, **texts}
    try:
        library.File(header, {"RGBA": np.ascontiguousarray(pixels[::-1])}).write(str(path))
    except RuntimeError as error:
        raise OSError(str(error)) from error


def read_texts(path: Path) -> dict[str, str]:
    return {key: value for key, value in _header(path).items() if isinstance(value, str)}


def read_size(path: Path) -> tuple[int, int]:
    first, last = _header(path)["dataWindow"]
    return int(last[0] - first[0]) + 1, int(last[1] - first[1]) + 1


def _header(path: Path) -> dict[str, Any]:
    try:
        return dict(_library().File(str(path), header_only=True).header())
    except RuntimeError as error:
        raise OSError("it is missing, damaged or not an EXR file") from error


def _library() -> Any:
    try:
        return import_module("OpenEXR")
    except ImportError as error:
        raise DiraoError("EXR files need the OpenEXR package, which the extension's zip installs.") from error
