"""Writing assets into a Unity project, or into a package."""

import gzip
import io
import os
import re
import tarfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ....core.common.ownership import Origin, Owner, digest, file_digest, owner_of
from ....core.common.safe_files import read_existing, write_if_changed
from ...ledger import refuse
from ...report import ExportReport
from .assets import ROOT, Place, UnityAsset

HDRP_PACKAGE = b'"com.unity.render-pipelines.high-definition"'

_GUID = re.compile(rb"^guid: ([0-9a-f]{32})", re.MULTILINE)
# Unity folds a long value onto further lines.
_USER_DATA = re.compile(r"^  userData:(.*(?:\n    .*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Project:
    assets: Path
    """The Assets folder; or, outside any project, the folder that the user will copy into one."""
    subfolder: PurePosixPath
    """Where in it the user wants the model's folder."""

    @classmethod
    def at(cls, folder: Path) -> "Project":
        """`folder` is a project, a folder in one, or any other folder."""
        if _is_project(folder):
            return cls(folder / "Assets", PurePosixPath())
        named = [each for each in (folder, *folder.parents) if each.name == "Assets"]
        assets = next((each for each in named if _is_project(each.parent)), folder)
        return cls(assets, PurePosixPath(folder.relative_to(assets).as_posix()))

    @property
    def has_hdrp(self) -> bool:
        return HDRP_PACKAGE in (read_existing(self.assets.parent / "Packages" / "manifest.json") or b"")

    def model_place(self, name: str) -> Place:
        """A model that is there already keeps its GUID, wherever it came from, so scenes keep finding it."""
        path, guid = ROOT.beside(f"{self.subfolder / name / name}.fbx")
        return Place(path, _read_guid(_meta_path(self.assets / path)) or guid)

    def install(
        self, assets: Sequence[UnityAsset], origin: Origin | None, overwrite: bool, report: ExportReport
    ) -> None:
        """Write all the assets, or none if one is in the way. The model is the last."""
        report.files = self._locate(assets)
        found = [_Installed(asset, path) for asset, path in zip(assets, report.files, strict=True)]
        if origin:
            found[-1].claim(origin, self.assets)
        edited = [] if overwrite else [each for each in found if each.owner != Owner.US]
        refuse([(each.path, each.reason()) for each in edited if not each.can_stay()])
        for each in found:
            if each not in edited:
                each.write()
            elif each.stamp[0] == digest(each.asset.content):
                report.notes.append(f'Kept the edits to "{each.path.name}".')
            else:
                report.warnings.append(
                    f'Kept the edits to "{each.path.name}", so it lacks the changes made in Blender. '
                    "Turn on overwrite to replace it."
                )

    def _locate(self, assets: Sequence[UnityAsset]) -> list[Path]:
        """An asset that was moved or renamed in Unity is updated where it is now, or its GUID would clash."""
        usual = {asset.place.guid: self.assets / asset.place.path for asset in assets}
        missing = {guid for guid, path in usual.items() if _read_guid(_meta_path(path)) != guid}
        endings = tuple({f"{usual[guid].suffix}.meta" for guid in missing})
        if missing and _is_project(self.assets.parent):
            for meta in _imported_files(self.assets, endings):
                if (guid := _read_guid(meta)) in missing:
                    usual[guid] = meta.with_suffix("")
        return list(usual.values())


class _Installed:
    """What lies where an asset is to go."""

    def __init__(self, asset: UnityAsset, path: Path) -> None:
        self.asset, self.path = asset, path
        found = file_digest(path)
        self.meta = (read_existing(_meta_path(path)) or b"").decode(errors="replace").replace("\r\n", "\n")
        user_data = _USER_DATA.search(self.meta)
        words = user_data[1].split() if user_data else []
        self.stamp = words[1:] if words[:1] == ["dirao1"] and f"guid: {asset.place.guid}" in self.meta else []
        """The last export's digest and terms, kept to detect edits; empty if the asset is not ours."""
        self.owner = owner_of(found, self.stamp[0] if self.stamp else None, digest(asset.content))
        if found and self.meta and not self.stamp:  # Unity has given it a GUID that scenes may use
            self.owner = Owner.STRANGER

    def claim(self, origin: Origin, folder: Path) -> None:
        """Mark a model as made from the origin, and see whether the one that is there was too."""
        owner = origin.owner(folder, self.stamp) if self.path.exists() else Owner.US
        self.asset = replace(self.asset, marks=tuple(origin.marks(folder, self.stamp * (owner == Owner.US))))
        self.owner = self.owner if owner == Owner.US else owner

    def can_stay(self) -> bool:
        """Whether the artist's version works with the rest of the new export."""
        if self.path.suffix == ".mat" and self.stamp:
            return tuple(self.stamp[1:]) == self.asset.terms
        return self.owner == Owner.EDITOR and self.stamp[:1] == [digest(self.asset.content)]

    def reason(self) -> str:
        if self.path.suffix == ".mat" and self.stamp:
            return "was edited, and as it is would misread the new map"
        return self.owner.value

    def write(self) -> None:
        meta = self.asset.meta
        if self.stamp:
            meta = self.asset.update(self.meta, self.stamp[1:])
            meta = _USER_DATA.sub(f"  userData: {self.asset.stamp}", meta)
        files = [(self.path, self.asset.content), (_meta_path(self.path), meta.encode())]
        # A new asset's .meta file comes first, or an open Editor would give it a GUID of its own.
        for path, content in files if self.stamp else files[::-1]:
            write_if_changed(path, content)


def package(assets: Sequence[UnityAsset]) -> bytes:
    """A .unitypackage. Unity makes the folders."""
    buffer = io.BytesIO()
    with (
        gzip.GzipFile("archtemp.tar", "wb", 1, buffer, mtime=0) as packed,  # Unity expects this name
        tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive,
    ):
        for asset in assets:
            folder = tarfile.TarInfo(asset.place.guid)
            folder.type, folder.mode = tarfile.DIRTYPE, 0o755
            archive.addfile(folder)
            meta, path = asset.meta.encode(), f"Assets/{asset.place.path}".encode()
            for name, content in (("asset", asset.content), ("asset.meta", meta), ("pathname", path)):
                entry = tarfile.TarInfo(f"{asset.place.guid}/{name}")
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def _imported_files(assets: Path, endings: tuple[str, ...]) -> Iterator[Path]:
    """Less the folders that Unity ignores."""
    for folder, subfolders, names in os.walk(assets):
        subfolders[:] = [name for name in subfolders if name[0] != "." and name[-1] != "~"]
        yield from (Path(folder, name) for name in names if name.endswith(endings))


def _is_project(folder: Path) -> bool:
    return (folder / "Assets").is_dir() and any(
        (folder / name).is_dir() for name in ("ProjectSettings", "Packages")
    )


def _meta_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.meta")


def _read_guid(meta: Path) -> str:
    try:
        with meta.open("rb") as file:
            found = _GUID.search(file.read(128))
    except OSError:
        return ""
    return found[1].decode() if found else ""
