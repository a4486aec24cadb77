"""32-bit float OpenEXR files."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.errors import DiraoError
from . import exr_library

MAGIC = b"\x76\x2f\x31\x01"
MAX_HEADER_BYTES = 1 << 20
_ATTRIBUTE = re.compile(rb"([^\0]+)\0([^\0]+)\0(.{4})", re.DOTALL)


def write(path: Path, pixels: NDArray[Any], texts: Mapping[str, str]) -> None:
    if not find_spec("OpenEXR"):
        raise DiraoError("EXR files need the OpenEXR package, which the extension's zip installs.")
    in_blender = "bpy" in sys.modules and sys.modules["bpy"].app.binary_path
    rows = np.ascontiguousarray(pixels[::-1], np.float32)
    try:
        (_write_apart if in_blender else exr_library.write)(str(path), rows, texts)
    except RuntimeError as error:
        raise OSError(str(error)) from error


def _write_apart(path: str, rows: NDArray[Any], texts: Mapping[str, str]) -> None:
    """In a plain Python: in a Blender on Linux, the package binds to Blender's OpenEXR and crashes."""
    outcome = subprocess.run(
        [sys.executable, "-P", exr_library.__file__, json.dumps([path, rows.shape, dict(texts)])],
        input=rows.data.cast("B"),
        capture_output=True,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if outcome.returncode:
        raise RuntimeError(outcome.stderr.decode(errors="replace").strip().rpartition("\n")[2])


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
