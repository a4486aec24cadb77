"""A binary FBX file as a tree of elements, with the parser and the writer that Blender ships."""

import struct
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ....blender.data.quiet import quiet
from ..file_mesh import CannotEdit

Element = Any
"""It has an `id`, and lists of `props`, of their type codes and of child `elems`, which may be changed."""
OLDEST_VERSION = 7000
_NUMBERS = {"I": "int32", "L": "int64", "F": "float32", "D": "float64", "B": "bool"}
_TYPES = {**_NUMBERS, "C": "char", "Z": "int8", "Y": "int16", "R": "bytes", "S": "string", "c": "byte_array"}
_TYPES |= {code.lower(): f"{name}_array" for code, name in _NUMBERS.items()}
"""The writer's name for each type code of the format."""


class FbxFile:
    def __init__(self, path: Path) -> None:
        from io_scene_fbx import parse_fbx

        self.path = path
        try:
            self.root, self._version = parse_fbx.parse(str(path))
        except (OSError, ValueError, KeyError, AssertionError, MemoryError, struct.error) as error:
            raise CannotEdit("it is not a binary FBX") from error
        if self._version < OLDEST_VERSION:
            raise CannotEdit("it is older than FBX 2011")
        self.objects: dict[int, Element] = {each.props[0]: each for each in self.section(b"Objects")}
        self._inputs: dict[int, list[Element]] = {}
        for link in self.section(b"Connections"):
            self._inputs.setdefault(target_of(link), []).append(link)
        self._last_number = 0
        self.encoded_parts: dict[bytes, list[Any]] = {}
        """Elements for some sections that are in the writer's form already, and need no editing."""

    def section(self, name: bytes) -> list[Element]:
        return next((each.elems for each in children(self.root, name)), [])

    def objects_of(self, kind: bytes, subtype: bytes | None = None) -> list[Element]:
        return [
            each for each in self.objects.values() if each.id == kind and subtype in (None, each.props[-1])
        ]

    def inputs(self, target: Element, kind: bytes | None = None) -> list[Element]:
        """The connections into an object, in their order, from objects of one kind or of all."""
        links = [link for link in self._inputs.get(target.props[0], []) if link.props[1] in self.objects]
        return [link for link in links if kind in (None, self.source(link).id)]

    def source(self, link: Element) -> Element:
        return self.objects[link.props[1]]

    def add(self, item: Element) -> Element:
        """Give a new object its number."""
        self._last_number += 1
        while self._last_number in self.objects:
            self._last_number += 1
        item.props[0], item.props_type[0] = self._last_number, ord("L")
        self.section(b"Objects").append(item)
        self.objects[self._last_number] = item
        self.count(item.id, 1)
        return item

    def add_copy(self, item: Element, like: Element) -> Element:
        """Add a version of an object, with all that is connected into that. A deformer serves one mesh."""
        self.add(item)
        for link in self.inputs(like):
            source = self.source(link)
            source = self.add_copy(deepcopy(source), source) if source.id == b"Deformer" else source
            self.connect(source, item, *link.props[3:], kind=link.props[0])
        return item

    def connect(self, source: Element, target: Element, *rest: bytes, kind: bytes = b"OO") -> None:
        link = element(b"C", "SLL" + "S" * len(rest), kind, source.props[0], target.props[0], *rest)
        self.section(b"Connections").append(link)
        self._inputs.setdefault(target.props[0], []).append(link)

    def count(self, kind: bytes, change: int) -> None:
        """The file says how many objects of each kind it has."""
        definitions = self.section(b"Definitions")
        if not any(each.props == [kind] for each in definitions):
            definitions.append(element(b"ObjectType", "S", kind, elems=[element(b"Count", "I", 0)]))
        for each in definitions:
            for number in (
                [each] if each.id == b"Count" else children(each, b"Count") * (each.props == [kind])
            ):
                number.props[0] += change

    def content(self) -> bytes:
        from io_scene_fbx import encode_bin

        def encoded(item: Element) -> Element:
            result = encode_bin.FBXElem(item.id)
            for kind, value in zip(item.props_type, item.props, strict=True):
                getattr(result, f"add_{_TYPES[chr(kind)]}")(value)
            result.elems.extend(map(encoded, item.elems))
            return result

        with encode_bin.FBXElem.enable_multithreading_cm():
            tree = encoded(self.root)
        for section in tree.elems:
            section.elems.extend(self.encoded_parts.get(section.id, ()))
        with TemporaryDirectory(prefix="dirao-") as folder, quiet():
            encode_bin.write(str(path := Path(folder, "model.fbx")), tree, self._version)
            return path.read_bytes()


def element(name: bytes, types: str, *values: Any, elems: Sequence[Element] = ()) -> Element:
    from io_scene_fbx.parse_fbx import FBXElem

    return FBXElem(name, list(values), bytearray(types.encode()), list(elems))


def children(item: Element, name: bytes) -> list[Element]:
    return [child for child in item.elems if child.id == name]


def descendants(item: Element) -> Iterator[Element]:
    for child in item.elems:
        yield child
        yield from descendants(child)


def value_of(item: Element, name: bytes, default: Any = None) -> Any:
    return next((child.props[0] for child in children(item, name) if child.props), default)


def array_of(item: Element, name: bytes) -> np.ndarray:
    return np.asarray(value_of(item, name, ()))


def target_of(link: Element) -> int:
    """A connection from a property has that property's name before its target."""
    return int(link.props[3 if link.props[0].startswith(b"P") else 2])


def name_of(item: Element) -> str:
    return str(item.props[1].partition(b"\0\1")[0].decode(errors="replace"))


def rename(item: Element, name: str) -> Element:
    item.props[1] = name.encode() + b"\0\1" + item.props[1].partition(b"\0\1")[2]
    return item


def set_property(
    item: Element, name: bytes, kind: bytes, *values: float | bytes, flags: bytes = b"A"
) -> None:
    if not children(item, b"Properties70"):
        item.elems.append(element(b"Properties70", ""))
    table = children(item, b"Properties70")[0].elems
    types = "".join({int: "I", float: "D", bytes: "S"}[type(value)] for value in values)
    entry = element(b"P", f"SSSS{types}", name, kind, b"", flags, *values)
    table[:] = [*(each for each in table if each.props[0] != name), entry]
