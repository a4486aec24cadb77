"""Blender's FBX has tangents for every UV layer, and engines read the first: put the right ones there.

Two arrays trade places, so nothing else moves, and a file's animations need not be parsed.
"""

import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

FILE_HEADER_SIZE = 27
NODE = struct.Struct("<IIIB")
"""In FBX 7.4: where it ends in the file, the number of its values, their size, and its name's size."""
END = struct.Struct("<I")
GEOMETRY_NAME_START = 14
"""Among its values: after an identifier, and the name's own type and size."""
TANGENT_LAYERS = (b"LayerElementBinormal", b"LayerElementTangent")


class Node(NamedTuple):
    name: bytes
    start: int
    values: int
    children: int
    end: int


def put_tangents_first(content: bytes, layers: Mapping[str, int]) -> bytes:
    """`layers` has, by mesh name, the index of the UV layer whose tangents engines should get."""
    data = bytearray(content)
    objects = next(node for node in _nodes(data, FILE_HEADER_SIZE, len(data)) if node.name == b"Objects")
    for geometry in _children(data, objects):
        if geometry.name == b"Geometry" and data.endswith(b"Mesh", 0, geometry.children):
            name = data[geometry.values + GEOMETRY_NAME_START : geometry.children].partition(b"\0")[0]
            wanted = layers[name.decode()]
            for kind in TANGENT_LAYERS if wanted else ():
                found = [node for node in _children(data, geometry) if node.name == kind]
                _swap_arrays(data, geometry, found[0], found[wanted])
    return bytes(data)


def _swap_arrays(data: bytearray, geometry: Node, first: Node, second: Node) -> None:
    """Each layer's array is its last child."""
    a, b = (_children(data, layer)[-1] for layer in (first, second))
    growth = (b.end - b.start) - (a.end - a.start)
    nodes = [each for node in _children(data, geometry) for each in (node, *_children(data, node))]
    ends = {node: node.end + growth for node in nodes if a.end < node.end <= b.start}
    for node, end in {**ends, a: b.end, b: a.end + growth}.items():
        END.pack_into(data, node.start, end)
    data[a.start : b.end] = data[b.start : b.end] + data[a.end : b.start] + data[a.start : a.end]


def _children(data: bytearray, node: Node) -> list[Node]:
    return list(_nodes(data, node.children, node.end))


def _nodes(data: bytearray, start: int, stop: int) -> Iterator[Node]:
    """A header of zeros ends the list."""
    while start < stop and (header := NODE.unpack_from(data, start))[0]:
        end, _, values_size, name_size = header
        values = start + NODE.size + name_size
        yield Node(bytes(data[start + NODE.size : values]), start, values, values + values_size, end)
        start = end
