"""Whether a file that is in the way is ours to replace. What was recorded decides, never the file's name."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from .safe_files import read_existing, relative_path

SOURCE_MARK, OBJECT_MARK, MARKS_KEPT = "src", "obj", 16
CHECKOUT_FOLDERS = (".git", ".hg", ".svn", ".plastic", ".p4config")


class Owner(Enum):
    """Each value completes a sentence about the file, in the refusal of an export."""

    US = "may be replaced"
    EDITOR = "was edited since the last export"
    STRANGER = "is not from an earlier export"
    OTHER_SOURCE = "was exported from another file"
    OTHER_OBJECTS = "holds other objects"


def owner_of(found: str | None, recorded: str | None, new: str) -> Owner:
    """A file is safe to replace if it is absent (None), or holds what we last wrote or would write now."""
    if found is None or found in (recorded, new):
        return Owner.US
    return Owner.EDITOR if recorded else Owner.STRANGER


def digest(content: bytes) -> str:
    """Ignores line endings, which version control changes."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def file_digest(path: Path) -> str | None:
    content = read_existing(path)
    return None if content is None else digest(content)


@dataclass(frozen=True)
class Origin:
    """What files are made from. It is recorded as marks, which are digests, so that no path leaves."""

    source: Path | None
    """None for a file that was never saved."""
    objects: Sequence[str] = ()
    whole: bool = False
    """All of the source is meant, whatever its objects are called by now."""
    content: str = ""
    """The source's digest, where an identical file may stand for it."""
    others: Sequence[str] = ()
    """The source's remaining objects. A file that holds one of those would lose it."""

    def marks(self, folder: Path, recorded: Iterable[str] = ()) -> list[str]:
        """For a file in the folder. Recorded places stay, so that two checkouts can take turns."""
        sources = dict.fromkeys(
            [*self._source_marks(folder), *self._checkout_marks(), *marks_of(SOURCE_MARK, recorded)]
        )
        return [*list(sources)[:MARKS_KEPT], *sorted(_object_marks(self.objects))[:MARKS_KEPT]]

    def owner(self, folder: Path, recorded: Sequence[str]) -> Owner:
        """Of a file with these marks. One from 1.0, or from an unsaved file, is judged by its objects."""
        sources, objects = (marks_of(kind, recorded) for kind in (SOURCE_MARK, OBJECT_MARK))
        is_certain = not set(sources).isdisjoint(self._source_marks(folder))
        if sources and not is_certain and set(sources).isdisjoint(self._checkout_marks()):
            return Owner.OTHER_SOURCE
        if not objects or (is_certain and self.whole):
            return Owner.US
        loses_one = not self.whole and not _object_marks(self.others).isdisjoint(objects)
        return (
            Owner.OTHER_OBJECTS if loses_one or _object_marks(self.objects).isdisjoint(objects) else Owner.US
        )

    def _source_marks(self, folder: Path) -> list[str]:
        """Each survives another move: of the output, of both together, or of the source."""
        source = self.source and self.source.resolve()
        places = (str(source), relative_path(source, folder.resolve()), self.content) if source else ()
        return [_source_mark(place) for place in places if place]

    def _checkout_marks(self) -> list[str]:
        """Another repository may have a file at the same place, so this alone proves less."""
        source = self.source and self.source.resolve()
        for root in source.parents if source else ():
            if source and any((root / name).exists() for name in CHECKOUT_FOLDERS):
                return [_source_mark(f"checkout:{relative_path(source, root)}")]
        return []


def _source_mark(place: str) -> str:
    return SOURCE_MARK + digest(os.fsencode(place))[:10]


def _object_marks(names: Iterable[str]) -> set[str]:
    return {OBJECT_MARK + digest(name.encode())[:6] for name in names}


def marks_of(kind: str, words: Iterable[str]) -> list[str]:
    return [word for word in words if word.startswith(kind)]
