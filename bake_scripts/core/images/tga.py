"""32-bit Targa 2.0 files. Texts are JSON in the developer area, since the ID field ends at 255 bytes."""

import json
import os
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

HEADER = struct.Struct("<2xB9xHHBB")  # image type, width, height, bits a pixel, bits of alpha
EXTENSION = struct.Struct("<H492xB")  # its own size, what alpha means
DIRECTORY = struct.Struct("<HHII")  # number of tags, then ours: tag, offset, size
FOOTER = struct.Struct("<II18s")  # offsets of the extension and the directory, signature
SIGNATURE = b"TRUEVISION-XFILE.\0"
TRUE_COLOR, STRAIGHT_ALPHA = 2, 3
IMAGE_TYPES = (1, 2, 3, 9, 10, 11)
TEXTS_TAG = 0x0DA0
BGRA = [2, 1, 0, 3]


def write(path: Path, pixels: NDArray[Any], texts: Mapping[str, str]) -> None:
    height, width, _ = pixels.shape
    payload = json.dumps(texts).encode()
    with path.open("wb") as file:
        file.write(HEADER.pack(TRUE_COLOR, width, height, 32, 8))
        file.writelines(row[:, BGRA].tobytes() for row in pixels)
        start = file.tell()
        directory = start + len(payload)
        file.write(payload + DIRECTORY.pack(1, TEXTS_TAG, start, len(payload)))
        file.write(EXTENSION.pack(EXTENSION.size, STRAIGHT_ALPHA))
        file.write(FOOTER.pack(directory + DIRECTORY.size, directory, SIGNATURE))


def read_texts(path: Path) -> dict[str, str]:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - FOOTER.size))
        _, directory, signature = FOOTER.unpack(file.read().ljust(FOOTER.size))
        if signature != SIGNATURE or not directory:
            return {}
        file.seek(directory)
        _, tag, start, size = DIRECTORY.unpack(file.read(DIRECTORY.size).ljust(DIRECTORY.size))
        file.seek(start)
        return json.loads(file.read(size)) if tag == TEXTS_TAG else {}


def read_size(path: Path) -> tuple[int, int]:
    with path.open("rb") as file:
        kind, width, height, *_ = HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size, b"\0"))
    return (width, height) if kind in IMAGE_TYPES else (0, 0)
