"""Putting maps in the artist's folder. Where a name belongs to anything else, the map takes another."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import bpy

from ...blender.data.image_files import file_of, saved_path
from ...blender.data.stored_maps import PROPERTY, map_users
from ...core.common.errors import DiraoError
from ...core.common.ledger import Ledger
from ...core.common.ownership import SOURCE_MARK, Origin, Owner, digest, file_digest, marks_of
from ...core.common.safe_files import replacing
from ...core.maps.record import read_record
from ..report import BakeReport

LEDGER_NAME = ".dirao-maps.json"
SHARED = "shared"
"""In place of a digest: two unsaved scenes baked the very same file, so neither may replace it."""


class MapDestination:
    """Collects new files, and then writes all or none."""

    def __init__(self, folder: Path, rebaked: Collection[str]) -> None:
        """`rebaked` names the objects that are giving up their earlier maps."""
        self.notes: list[str] = []
        self._folder, self._ledger = folder.resolve(), Ledger.read(folder / LEDGER_NAME)
        self._files: dict[Path, Path | bytes] = {}
        self._linked: set[Path] = set()
        self._taken: set[str] = set()
        users = map_users()
        for image in bpy.data.images:
            if PROPERTY in image and not image.packed_files:
                files = {file_of(image, tile.number).resolve() for tile in image.tiles}
                self._linked |= files
                if any(obj.users and obj.name not in rebaked for obj in users.get(image, ())):
                    self._taken |= {str(file).casefold() for file in files}

    def add(self, stem: str, files: Sequence[Path], objects: Sequence[str]) -> list[Path]:
        """Where the files of one map go. Their names all start with the stem."""
        origin = Origin(saved_path(), objects or [stem])
        new = [digest(file.read_bytes()) for file in files]
        for number in count(1):
            free_stem = f"{stem}_{number}" if number > 1 else stem
            paths = [self._folder / (free_stem + file.name.removeprefix(stem)) for file in files]
            if not any(self._is_reserved(path) for path in paths):
                linked = not self._linked.isdisjoint(paths)
                records = [self._record(*each, origin, linked) for each in zip(paths, new, strict=True)]
                if all(records):
                    break
        if number > 1 and not linked:
            self.notes.append(f'The name "{files[0].name}" is taken, so the map is "{paths[0].name}".')
        for file, path, record in zip(files, paths, records, strict=True):
            self._files[path], self._ledger.digests[path.name] = file, record
            self._ledger.marks[path.name] = origin.marks(self._folder, self._ledger.marks.get(path.name, ()))
            self._taken.add(str(path).casefold())
        return paths

    @contextmanager
    def written(self) -> Iterator[None]:
        """If the block fails, the old files return."""
        with replacing({**self._files, self._ledger.path: self._ledger.content()} if self._files else {}):
            yield

    def _is_reserved(self, path: Path) -> bool:
        """All tiles of one name are one image, so another map's first tile reserves the rest."""
        first_tile = re.sub(r"\.1\d{3}(\.\w+)$", r".1001\1", str(path))
        return path.is_dir() or not self._taken.isdisjoint({str(path).casefold(), first_tile.casefold()})

    def _record(self, path: Path, new: str, origin: Origin, linked: bool) -> str:
        """What the ledger is to say of the new file; empty if it may not take this place."""
        found, recorded = file_digest(path), self._ledger.digests.get(path.name)
        marks = self._ledger.marks.get(path.name, [])
        if found is None:
            return new
        if marks_of(SOURCE_MARK, marks):
            owner = replace(origin, whole=linked).owner(self._folder, marks)
            return new if owner == Owner.US and found == recorded else ""
        if linked and (found == recorded if recorded else _has_record(path)):
            return new
        return SHARED if found == new and not origin.source else ""


def _has_record(path: Path) -> bool:
    with suppress(DiraoError):
        return read_record(path) is not None
    return False


@contextmanager
def copied_to(folder: Path | None, report: BakeReport) -> Iterator[BakeReport]:
    """Copy a bake's files to the artist's folder, if any. If the block fails, the old ones return."""
    if not folder:
        yield report
        return
    destination = MapDestination(folder, {obj.name for baked in report.maps for obj in baked.objects})
    places: dict[Path, Path] = {}
    for name in dict.fromkeys(baked.name for baked in report.maps if baked.path):
        tiles = replace(report, maps=[baked for baked in report.maps if baked.name == name])
        objects = [obj.name for baked in tiles.maps for obj in baked.objects]
        places.update(zip(tiles.paths, destination.add(name, tiles.paths, objects), strict=True))
    with destination.written():
        yield replace(report.with_paths(places.get), notes=report.notes + destination.notes)
