"""A copy of a USD file's root layer. Our opinions go there, and the layers below it stay where they are."""

import glob
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ....blender.models.elements import can_mark_prims
from ....core.common.local_paths import is_local_path, last_part, without_local_paths
from ....core.common.safe_files import relative_path
from ..file_mesh import CannotEdit

_TEXT_FIELDS = ("documentation", "comment", "customLayerData", "customData", "assetInfo", "default")


class UsdFile:
    def __init__(self, layer: Any) -> None:
        from pxr import Usd

        self.layer, self.folder = layer, Path(layer.realPath).parent
        self.stage = Usd.Stage.Open(layer)
        self._classes: dict[Any, Any] = {}

    def spec(self, prim: Any, attribute: Any = None) -> Any:
        """Where to write opinions on a prim. They hold only in the variants that gave it `attribute`."""
        from pxr import Sdf

        with Sdf.ChangeBlock():  # or the prims within an instance would expire on the way
            return Sdf.CreatePrimInLayer(self.layer, self._spec_path(prim, attribute))

    def add_child(self, parent: Any, name: str, kind: str) -> Any:
        from pxr import Sdf

        with Sdf.ChangeBlock():
            spec = Sdf.CreatePrimInLayer(self.layer, self._inside(parent, None).AppendChild(name))
            spec.specifier, spec.typeName = Sdf.SpecifierDef, kind
        return spec

    def _inside(self, prim: Any, attribute: Any) -> Any:
        """What is inside an instance takes no opinions, except from a class that the instance inherits."""
        return self._class_of(prim, attribute) if prim.IsInstance() else self._spec_path(prim, attribute)

    def _spec_path(self, prim: Any, attribute: Any) -> Any:
        from pxr import Sdf

        if prim.IsPseudoRoot():
            return Sdf.Path.absoluteRootPath
        path = self._inside(prim.GetParent(), attribute).AppendChild(prim.GetName())
        for name, choice in _selections(attribute) if attribute else ():
            if prim.GetVariantSets().GetAllVariantSelections().get(name) == choice and not prim.IsInstance():
                path = path.AppendVariantSelection(name, choice)
        return path

    def _class_of(self, instance: Any, attribute: Any) -> Any:
        from pxr import Sdf

        if instance.GetPath() not in self._classes:
            names = (Sdf.Path(f"/DirectionalAO_{number}") for number in count(len(self._classes)))
            path = self._classes[instance.GetPath()] = next(
                p for p in names if not self.layer.GetPrimAtPath(p)
            )
            Sdf.CreatePrimInLayer(self.layer, path).specifier = Sdf.SpecifierClass
            inherits = self.spec(instance, attribute).inheritPathList
            (inherits.explicitItems if inherits.isExplicit else inherits.prependedItems).insert(0, path)
        return self._classes[instance.GetPath()]


def _selections(attribute: Any) -> list[tuple[str, str]]:
    found, node = [], attribute.GetResolveInfo(0).GetNode()
    while node:
        found += [
            each.GetVariantSelection()
            for each in node.path.GetPrefixes()
            if each.IsPrimVariantSelectionPath()
        ]
        node = node.parent
    return list(dict.fromkeys(found))


@contextmanager
def edited_usd(source: Path, path: Path) -> Iterator[UsdFile]:
    """Write the source to `path`, with what the block does to it, and to the files in its `folder`."""
    if not can_mark_prims():
        raise CannotEdit("that needs the USD library of Blender 4.4 or later")
    from pxr import Sdf, Usd

    if source.suffix.lower() != ".usdz":
        with _saved(_moved(source, path)) as file:
            yield file
        return
    with TemporaryDirectory(prefix="dirao-") as folder, zipfile.ZipFile(source) as package:
        members = [Path(package.extract(name, folder)) for name in package.namelist() if name[-1] != "/"]
        with _saved(Sdf.Layer.FindOrOpen(str(members[0]))) as file:
            yield file
        writer = (Sdf if hasattr(Sdf, "ZipFileWriter") else Usd).ZipFileWriter.CreateNew(str(path))
        for member in dict.fromkeys([*members, *sorted(filter(Path.is_file, Path(folder).rglob("*")))]):
            writer.AddFile(str(member), member.relative_to(folder).as_posix())
        writer.Save()


@contextmanager
def _saved(layer: Any) -> Iterator[UsdFile]:
    yield UsdFile(layer)
    paths: list[Any] = []
    layer.Traverse("/", paths.append)
    for spec in filter(None, map(layer.GetObjectAtPath, paths)):
        for key in [each for each in spec.ListInfoKeys() if each in _TEXT_FIELDS]:
            # Other defaults can be large arrays, and hold no text.
            if key != "default" or spec.typeName == "string":
                value = spec.GetInfo(key)
                if (cleaned := _without_paths(value)) != value:
                    spec.SetInfo(key, cleaned)
    layer.Save()


def _without_paths(value: Any) -> Any:
    """USD's own tools note the path of a flattened layer in a sentence."""
    value = without_local_paths(value)
    return (
        re.sub(r"\S+", lambda word: without_local_paths(word[0]), value) if isinstance(value, str) else value
    )


def _moved(source: Path, path: Path) -> Any:
    from pxr import Sdf, UsdUtils

    with source.open("rb") as file:  # a .usd can be text or binary, and stays what it is
        kind = {"format": "usda" if file.read(5) == b"#usda" else "usdc"}
    layer = Sdf.Layer.CreateNew(str(path), kind if path.suffix == ".usd" else {})
    layer.TransferContent(Sdf.Layer.OpenAsAnonymous(str(source)))
    UsdUtils.ModifyAssetPaths(layer, lambda asset: _from(path.parent, source.parent, asset), True)
    return layer


def _from(folder: Path, old_folder: Path, asset: str) -> str:
    """A path that finds no file stays as it is, because a studio's resolver may know it."""
    pattern = re.sub(
        r"<\w+>|#+", "*", glob.escape(asset.partition(".usdz[")[0] + ".usdz" * (".usdz[" in asset))
    )
    if asset and next(glob.iglob(pattern, root_dir=old_folder), None):  # noqa: PTH207 (it may be absolute)
        relative = relative_path(old_folder / asset, folder)
        return relative if relative.startswith("../") or Path(relative).is_absolute() else f"./{relative}"
    return last_part(asset) if is_local_path(asset) else asset
