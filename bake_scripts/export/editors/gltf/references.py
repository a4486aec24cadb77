"""The numbers by which the parts of a glTF file refer to each other.

They are known by the names of their keys, which extensions take from the core too.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ....blender.models.elements import OURS, REPLACED

Json = dict[str, Any]
_KINDS = {
    **dict.fromkeys(("node", "nodes", "children", "joints", "skeleton"), "nodes"),
    **dict.fromkeys(("indices", "inverseBindMatrices"), "accessors"),
    **{"mesh": "meshes", "skin": "skins", "material": "materials", "bufferView": "bufferViews"},
}
_KINDS_WITHIN = {
    "textures": {"source": "images", "sampler": "samplers"},
    "animations": {"input": "accessors", "output": "accessors"},
    "nodes": {"ids": "nodes"},
    "materials": {"ids": "materials"},
}
_POINTER = re.compile(r"/(nodes|meshes|materials)/(\d+)(/.*)")


class Reference(NamedTuple):
    kind: str
    number: int
    holder: Any
    key: str | int

    def renumber(self, number: int) -> None:
        old = self.holder[self.key]
        self.holder[self.key] = _POINTER.sub(rf"/\1/{number}\3", old) if isinstance(old, str) else number


def find_references(document: Json) -> Iterator[Reference]:
    for section, value in document.items():
        yield from _walk(value, section, _KINDS | _KINDS_WITHIN.get(section, {}))


def _walk(value: Any, name: str, kinds: Mapping[str, str]) -> Iterator[Reference]:
    """`name` is the key that the value, or the list that it is in, stands under."""
    if name == "extras":
        value = {OURS: value[OURS]} if isinstance(value, dict) and OURS in value else None
    if not isinstance(value, dict | list) or name == "KHR_interactivity":  # its nodes are a graph's
        return
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        label = key if isinstance(key, str) else name
        if type(child) is int:
            if name in ("attributes", "targets"):
                yield Reference("accessors", child, value, key)
            elif key == "index" and (name.endswith("Texture") or name == REPLACED):
                yield Reference("textures", child, value, key)
            elif label in kinds:
                yield Reference(kinds[label], child, value, key)
        elif key == "pointer" and (match := _POINTER.fullmatch(str(child))):
            yield Reference(match[1], int(match[2]), value, key)
        else:
            yield from _walk(child, label, kinds)


def remove_unused(document: Json, used: set[tuple[str, int]], counts: Mapping[str, int]) -> None:
    """Remove those of the `used` parts that nothing refers to any more.

    Parts beyond `counts` are new, and move into the gaps, so that the file's own keep their numbers if
    they can. An extension that we do not know may refer to them.
    """
    gone: set[tuple[str, int]] = set()
    while newly := used - gone - {(each.kind, each.number) for each in find_references(document)}:
        gone |= newly
        for kind, index in newly:
            document[kind][index] = None
    numbers = {}
    for kind in {kind for kind, _ in gone}:
        items, count = document[kind], counts.get(kind, 0)
        new = [index for index in range(count, len(items)) if items[index] is not None]
        filled = (
            index if items[index] is not None else new.pop(0) if new else None for index in range(count)
        )
        order = [index for index in filled if index is not None] + new
        numbers[kind] = {old: number for number, old in enumerate(order)}
        document[kind] = [items[index] for index in order]
        if not order:
            del document[kind]
    for each in list(find_references(document)):
        if each.kind in numbers:
            each.renumber(numbers[each.kind][each.number])
