"""Telling an image file from any other that a model may name as its texture."""

import re
from contextlib import suppress
from pathlib import Path

from . import tga

HEAD_BYTES = 32
_SIGNATURES = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "webp": rb"RIFF....WEBP",
    "avif": rb"....ftypavi",
    "ktx2": rb"\xabKTX",
    "vnd-ms.dds": rb"DDS \x7c\0",
    "tiff": rb"II\*\0|MM\0\*",
    "x-exr": rb"v/1\x01",
    "vnd.radiance": rb"#\?R(ADIANCE|GBE)",
    "bmp": rb"BM....\0\0\0\0",
    "gif": rb"GIF8[79]a",
    "vnd.adobe.photoshop": rb"8BPS\0",
    # A Targa has no signature, only a header whose fields take few values.
    "x-tga": rb".[\0\x01][%s].{13}[\x08\x0f\x10\x18\x20]" % bytes(tga.IMAGE_TYPES),
}


def file_head(path: Path) -> bytes:
    """Empty unless it is a plain file that can be read: a model can name a pipe, which never ends."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(HEAD_BYTES)
    return b""


def media_type(content: bytes) -> str:
    """Such as image/png, from the start of a file; empty if it is no image."""
    matches = (kind for kind, signature in _SIGNATURES.items() if re.match(signature, content, re.DOTALL))
    return next((f"image/{kind}" for kind in matches), "")
