"""Editing a binary FBX file with the parser and the writer that Blender ships."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_NUMBERS = {"I": "int32", "L": "int64", "F": "float32", "D": "float64", "B": "bool"}
_TYPES = {**_NUMBERS, "C": "char", "Z": "int8", "Y": "int16", "R": "bytes", "S": "string", "c": "byte_array"}
_TYPES |= {code.lower(): f"{name}_array" for code, name in _NUMBERS.items()}
"""The writer's name for each type code of the format."""


@contextmanager
def edited_fbx(path: Path) -> Iterator[Any]:
    """Yield the root element, whose `elems` and `props` may be changed, and then write the file again."""
    from io_scene_fbx import encode_bin, parse_fbx

    def encoded(element: Any) -> Any:
        result = encode_bin.FBXElem(element.id)
        for kind, value in zip(element.props_type, element.props, strict=True):
            getattr(result, f"add_{_TYPES[chr(kind)]}")(value)
        result.elems.extend(map(encoded, element.elems))
        return result

    root, version = parse_fbx.parse(str(path))
    yield root
    with encode_bin.FBXElem.enable_multithreading_cm():
        tree = encoded(root)
    encode_bin.write(str(path), tree, version)


def children(element: Any, name: bytes) -> list[Any]:
    return [child for child in element.elems if child.id == name]
