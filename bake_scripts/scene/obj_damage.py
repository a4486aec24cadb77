"""Blender imports whatever it can of a damaged OBJ, and says nothing."""

import codecs
import mmap
from pathlib import Path

from ..errors import DiraoError


def require_whole_obj(path: Path) -> None:
    """The format has no length and no checksum, so a cut between two lines cannot be seen."""
    if not path.stat().st_size:
        raise DiraoError(f'Cannot read "{path.name}": it is empty.')
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        zero, last_line = text.find(b"\0"), text[text.rfind(b"\n") + 1 :]
        if text[:4] == codecs.BOM_UTF8 + b"v":  # Blender would drop that vertex, and so scramble every face
            raise DiraoError(f'Cannot read "{path.name}": save it as UTF-8 with no byte order mark.')
        if zero >= 0 and text[zero:] != b"\0":  # some exporters end with one
            raise DiraoError(f'Cannot read "{path.name}", which is damaged or not UTF-8 text.')
    if _is_cut_short(last_line.partition(b"#")[0].rstrip(b"\0").split()):
        raise DiraoError(f'Cannot read "{path.name}": it is cut short in its last line.')


def _is_cut_short(words: list[bytes]) -> bool:
    if words[:1] == [b"f"]:
        return len(words) < 4 or words[-1].endswith(b"/") or words[-1].count(b"/") != words[1].count(b"/")
    return words[:1] in ([b"v"], [b"vt"], [b"vn"])  # faces come after their vertices
