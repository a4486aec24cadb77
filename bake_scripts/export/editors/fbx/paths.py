"""The paths in an FBX file: of its textures, and of the scene and the project that it was made from."""

import ntpath
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ....core.common.local_paths import last_part, without_local_paths
from ....core.common.safe_files import UniqueNames
from ....core.images.signatures import file_head, media_type
from ..side_files import SideFiles
from .document import Element, FbxFile, children, descendants, value_of

_FILE_ELEMENTS = (b"FileName", b"Filename", b"RelativeFilename")
_FILE_PROPERTIES = (b"Path", b"RelPath")
_SLASH = re.compile(rb"[\\/]")
_PATH_KINDS = (b"Url", b"XRefUrl")
_ORIGINS = (b"FileName", b"ApplicationNativeFile", b"ApplicationActiveProject")


def relink_files(file: FbxFile, textures: SideFiles | None) -> None:
    """Linked textures are copied to `textures`, if given. Every other path loses its folders."""
    videos = file.objects_of(b"Video")
    embedded = {_text(each, b"RelativeFilename") for each in videos if value_of(each, b"Content")}
    relinked, unique, bare_names = set(), UniqueNames(), dict[str, str]()
    for item in (*videos, *file.objects_of(b"Texture")):
        names = [name for name in (_text(item, each) for each in _FILE_ELEMENTS[::-1]) if name]
        if not names:
            continue
        path = (
            ""
            if not textures or names[0] in embedded
            else textures.copy_image(_find(file.path.parent, names))
        )
        if names[0] not in bare_names:  # those that are embedded are unpacked into one folder
            name = PurePosixPath(last_part(names[0]))
            bare_names[names[0]] = (
                unique.claim(name.stem) + name.suffix if names[0] in embedded else name.name
            )
        for holder, index in _path_slots(item):
            holder.props[index] = (path or bare_names[names[0]]).encode(errors="surrogateescape")
            relinked.add(id(holder))
    if textures:
        others = [each for each in _map_properties(file) if id(each) not in relinked]
        relinked.update(id(each) for each in others if _copy_named_image(file, each, textures))
    for item in descendants(file.root):
        for index, value in enumerate(item.props):
            if item.props_type[index] == ord("S") and _SLASH.search(value) and id(item) not in relinked:
                text = value.decode(errors="surrogateescape")
                text = last_part(text) if _is_path_of_a_file(item, text) else without_local_paths(text)
                item.props[index] = text.encode(errors="surrogateescape")


def _map_properties(file: FbxFile) -> list[Element]:
    """3ds Max's OSL maps name their images in properties of their own."""
    properties = (each for texture in file.objects_of(b"Texture") for each in descendants(texture))
    return [each for each in properties if _is_text_property(each) and b"." in each.props[4]]


def _copy_named_image(file: FbxFile, item: Element, textures: SideFiles) -> bool:
    """False if the property names no image."""
    text = item.props[4].decode(errors="surrogateescape")
    image = _find(file.path.parent, [text, _from_first_place(file, text)])
    if not media_type(file_head(image)):
        return False
    item.props[4] = textures.copy_image(image).encode(errors="surrogateescape")
    return True


def _from_first_place(file: FbxFile, name: str) -> str:
    """A path as seen from the folder that the model was saved in, since both may have moved."""
    header = (each for part in children(file.root, b"FBXHeaderExtension") for each in descendants(part))
    for item in header:
        if _is_text_property(item) and item.props[0] == b"Original|FileName":
            with suppress(ValueError):  # another drive
                return ntpath.relpath(name, ntpath.dirname(item.props[4].decode(errors="surrogateescape")))
    return name


def _is_text_property(item: Element) -> bool:
    return item.id == b"P" and len(item.props) > 4 and item.props_type[4] == ord("S")


def _text(item: Element, name: bytes) -> str:
    return str(value_of(item, name, b"").decode(errors="surrogateescape"))


def _find(folder: Path, names: list[str]) -> Path:
    """Where importers look: at each path, and then for the bare name beside the model."""
    paths = [folder / name.replace("\\", "/") for name in (*names, *map(last_part, names))]
    return next((path for path in paths if media_type(file_head(path))), paths[-1])


def _path_slots(item: Element) -> list[tuple[Element, int]]:
    properties = [each for table in children(item, b"Properties70") for each in table.elems]
    return [
        *((each, 0) for each in item.elems if each.id in _FILE_ELEMENTS and each.props),
        *((each, 4) for each in properties if each.props[0] in _FILE_PROPERTIES and len(each.props) > 4),
    ]


def _is_path_of_a_file(item: Element, text: str) -> bool:
    """One that starts outside the model's folder."""
    names_a_file = item.id in _FILE_ELEMENTS or (
        item.id == b"P"
        and len(item.props) > 4
        and (item.props[2] in _PATH_KINDS or item.props[0].endswith(_ORIGINS))
    )
    return names_a_file and text.startswith(("/", ".."))
