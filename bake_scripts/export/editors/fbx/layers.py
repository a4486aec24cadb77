"""The values at an FBX mesh's face corners. They come in layers, each with one set of every kind."""

from collections.abc import Sequence

import numpy as np

from ....core.common.vectors import Floats, Ints, dot
from ....core.geometry.topology import hash_rows
from .document import Element, array_of, children, element, value_of

UVS, COLORS, MATERIALS = b"LayerElementUV", b"LayerElementColor", b"LayerElementMaterial"
NORMALS, TANGENTS, BINORMALS = b"LayerElementNormal", b"LayerElementTangent", b"LayerElementBinormal"
_ARRAYS = {
    UVS: (b"UV", b"UVIndex"),
    COLORS: (b"Colors", b"ColorIndex"),
    NORMALS: (b"Normals", b"NormalsIndex"),
    TANGENTS: (b"Tangents", b"TangentsIndex"),
    BINORMALS: (b"Binormals", b"BinormalsIndex"),
}


def read_faces(geometry: Element) -> tuple[Ints, Ints]:
    """The vertex of each corner, and each face's number of sides. A face's last vertex is stored inverted."""
    stored = array_of(geometry, b"PolygonVertexIndex").astype(np.int64)
    ends = np.flatnonzero(np.r_[stored[:-1] < 0, True])
    return np.where(stored < 0, ~stored, stored), np.diff(ends, prepend=-1)


def sets_of(geometry: Element, kind: bytes) -> list[Element]:
    return sorted(children(geometry, kind), key=lambda each: each.props[:1])


def read_frames(geometry: Element) -> tuple[Floats | None, Floats | None]:
    """The first normals, and the first tangents with their signs; None for what is missing."""
    normals, tangents, binormals = (_read_vectors(geometry, kind) for kind in (NORMALS, TANGENTS, BINORMALS))
    if normals is None or tangents is None or binormals is None:
        return normals, None
    return normals, np.c_[tangents, np.where(dot(np.cross(normals, tangents), binormals) < 0, -1, 1)]


def read_material_slots(geometry: Element) -> Ints:
    """Of each corner."""
    sets = sets_of(geometry, MATERIALS)
    slots = array_of(sets[0], b"Materials") if sets else ()
    if not len(slots):
        return np.zeros(len(read_faces(geometry)[0]), int)
    return np.take(slots, _rows(geometry, sets[0]), mode="clip")


def corner_set(kind: bytes, name: str, values: Floats) -> Element:
    """Some readers expect indices with UVs and colors, and none with directions."""
    array, index_array = _ARRAYS[kind]
    is_indexed = kind in (UVS, COLORS)
    if is_indexed:
        _, firsts, indices = np.unique(hash_rows(values), return_index=True, return_inverse=True)
    data = [element(array, "d", (values[firsts] if is_indexed else values).astype(np.float64).ravel())]
    data += [element(index_array, "i", indices.astype(np.int32))] if is_indexed else []
    return _new_set(kind, name, b"ByPolygonVertex", b"IndexToDirect" if is_indexed else b"Direct", data)


def material_set(slots: Ints) -> Element:
    """`slots` has one for each face."""
    return _new_set(
        MATERIALS, "", b"ByPolygon", b"IndexToDirect", [element(b"Materials", "i", slots.astype(np.int32))]
    )


def put_sets(geometry: Element, kind: bytes, sets: Sequence[Element]) -> None:
    """Make these the mesh's sets of a kind, one to a layer. They are at least as many as it had."""
    places = [index for index, each in enumerate(geometry.elems) if each.id == kind]
    first_layer = next(
        (i for i, each in enumerate(geometry.elems) if each.id == b"Layer"), len(geometry.elems)
    )
    for place, each in zip(places, sets, strict=False):
        geometry.elems[place] = each
    end = places[-1] + 1 if places else first_layer
    geometry.elems[end:end] = sets[len(places) :]
    for number, each in enumerate(sets):
        each.props[:], each.props_type[:] = [number], b"I"
        _refer(geometry, kind, number)
    for layer in [each for each in children(geometry, b"Layer") if each.props[0] >= len(sets)]:
        layer.elems[:] = [each for each in layer.elems if value_of(each, b"Type") != kind]


def _refer(geometry: Element, kind: bytes, number: int) -> None:
    layer = next((each for each in children(geometry, b"Layer") if each.props == [number]), None)
    if layer is None:
        geometry.elems.append(layer := element(b"Layer", "I", number, elems=[element(b"Version", "I", 100)]))
    entry = [element(b"Type", "S", kind), element(b"TypedIndex", "I", number)]
    known = [each for each in layer.elems if value_of(each, b"Type") == kind]
    if known:
        known[0].elems[:] = entry
    else:
        layer.elems.append(element(b"LayerElement", "", elems=entry))


def _new_set(kind: bytes, name: str, mapping: bytes, reference: bytes, data: list[Element]) -> Element:
    header = [
        element(b"Version", "I", 101),
        element(b"Name", "S", name.encode()),
        element(b"MappingInformationType", "S", mapping),
        element(b"ReferenceInformationType", "S", reference),
    ]
    return element(kind, "I", 0, elems=header + data)


def _read_vectors(geometry: Element, kind: bytes) -> Floats | None:
    sets = sets_of(geometry, kind)
    values, indices = (array_of(sets[0], name) for name in _ARRAYS[kind]) if sets else ((), ())
    if not len(values) or len(values) % 3:
        return None
    rows = _rows(geometry, sets[0])
    if len(indices) and value_of(sets[0], b"ReferenceInformationType") != b"Direct":
        rows = np.take(indices, rows, mode="clip")
    return np.reshape(values, (-1, 3)).take(rows, axis=0, mode="clip")


def _rows(geometry: Element, layer_set: Element) -> Ints:
    """The row of a set that each corner reads."""
    vertices, sides = read_faces(geometry)
    mapping = value_of(layer_set, b"MappingInformationType")
    if mapping == b"ByPolygonVertex":
        return np.arange(len(vertices))
    if mapping == b"ByPolygon":
        return np.repeat(np.arange(len(sides)), sides)
    return 0 * vertices if mapping == b"AllSame" else vertices
