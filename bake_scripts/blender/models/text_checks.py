"""Checking models that are text. Blender skips what it cannot read of an OBJ, and says nothing."""

import codecs
import mmap
import os
import re
from pathlib import Path

from ...core.common.errors import DiraoError
from .formats import USD_SUFFIXES

HEAD_BYTES = 4096
RESAVE = "Save it as UTF-8 with no byte order mark, and LF or CRLF line ends."


def require_plain_text(path: Path) -> None:
    """Name the ways of saving text that Blender's readers cannot take."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    harmless = path.suffix.lower() not in USD_SUFFIXES and re.match(rb"...[ \t]*[#\r\n]", head)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise DiraoError(f'Cannot read "{path.name}": it is in UTF-16. {RESAVE}')
    if head.startswith(codecs.BOM_UTF8) and not harmless:
        raise DiraoError(f'Cannot read "{path.name}": its byte order mark hides its first line. {RESAVE}')
    if b"\0" not in head and re.search(rb"\r[^\r\n]", head):
        raise DiraoError(f'Cannot read "{path.name}": its lines end in CR alone. {RESAVE}')


def material_libraries(path: Path) -> list[str]:
    """The files that Blender reads beside an OBJ. The one of the same name need not be named."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        lines = re.findall(rb"mtllib[ \t]+([^\r\n]+)", text)
    return [f"{path.stem}.mtl", *(line.decode(errors="replace").strip('" \t') for line in lines)]


def require_whole_obj(path: Path) -> None:
    """The format has no length and no checksum, so a cut between two lines cannot be seen."""
    if not path.stat().st_size:
        raise DiraoError(f'Cannot read "{path.name}": it is empty.')
    for each in (path, *(path.parent / name for name in material_libraries(path))):
        if os.path.isfile(each):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
            require_plain_text(each)
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        zero, last_line = text.find(b"\0"), text[text.rfind(b"\n") + 1 :]
        if zero >= 0 and text[zero:] != b"\0":  # some exporters end with one
            raise DiraoError(f'Cannot read "{path.name}", which is damaged or not UTF-8 text.')
    if _is_cut_short(last_line.partition(b"#")[0].rstrip(b"\0").split()):
        raise DiraoError(f'Cannot read "{path.name}": it is cut short in its last line.')


def _is_cut_short(words: list[bytes]) -> bool:
    if words[:1] == [b"f"]:
        return len(words) < 4 or words[-1].endswith(b"/") or words[-1].count(b"/") != words[1].count(b"/")
    return words[:1] in ([b"v"], [b"vt"], [b"vn"])  # faces come after their vertices
