"""Finding the FBX node that each imported object came from."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

from ....blender.data.quiet import quiet
from ....blender.models.elements import ELEMENT
from ....blender.models.opening import import_fbx
from ..file_mesh import CannotEdit
from .document import Element, FbxFile, name_of, set_property

HELPER = "_GeomAdjust"


def find_nodes(file: FbxFile, objects: Sequence[bpy.types.Object]) -> dict[bpy.types.Object, Element]:
    # The importer puts an instance whose mesh has a transform of its own under an object for the node.
    names = {obj: (obj.parent if HELPER in obj.name and obj.parent else obj).name for obj in objects}
    nodes = file.objects_of(b"Model")
    counts = Counter(map(name_of, nodes))
    by_name = {name_of(node): node for node in nodes}
    if max(counts.values(), default=0) > 1 or any(name not in counts for name in names.values()):
        by_name = {name: nodes[number] for name, number in _numbers_by_name(file.path).items()}
    if missing := [name for name in names.values() if name not in by_name]:
        raise CannotEdit(f'it has no node for "{missing[0]}"')
    return {obj: by_name[name] for obj, name in names.items()}


def _numbers_by_name(path: Path) -> dict[str, int]:
    """Blender changes names that are long or not unique. Importing a numbered copy shows how."""
    numbered = FbxFile(path)
    for number, node in enumerate(numbered.objects_of(b"Model")):
        set_property(node, ELEMENT.encode(), b"int", number, flags=b"U")
    known, names = set(bpy.data.user_map()), {obj: obj.name for obj in bpy.data.objects}
    try:
        for number, obj in enumerate(names):
            obj.name = f"~{number}"
        with TemporaryDirectory(prefix="dirao-") as folder, quiet():
            (copy := Path(folder, path.name)).write_bytes(numbered.content())
            import_fbx(copy)
        return {obj.name: obj[ELEMENT] for obj in bpy.data.objects if obj not in names and ELEMENT in obj}
    finally:
        bpy.data.batch_remove(
            [block for block in bpy.data.user_map() if block not in known and block.id_type != "KEY"]
        )
        for obj, name in names.items():
            obj.name = name
