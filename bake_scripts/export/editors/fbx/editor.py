"""Adding a bake to the meshes of an FBX file. FBX has no slot for occlusion, so the maps stay beside it."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from copy import deepcopy

import bpy
import numpy as np

from ....bake.plan.own_uv_layers import unused_name
from ....core.common.safe_files import UniqueNames
from ....core.common.vectors import Floats, tangent_frames
from ....core.maps.encoding import Encoding
from ...model.exported_model import ExportedModel, ExportedObject, MaterialVariant
from ...textures.map_conversion import convert_vertices
from ..file_mesh import CannotEdit, FileMesh
from . import layers
from .document import Element, FbxFile, array_of, descendants, element, name_of, rename, value_of
from .dropping import drop_meshes, drop_takes
from .nodes import find_nodes

Slots = list[tuple[int, MaterialVariant | None]]
"""For each material slot of an edited node: the slot that it comes from, and what it stands for."""


def edit_fbx(
    file: FbxFile,
    model: ExportedModel,
    encodings: Mapping[str, Encoding] | None = None,
    unwanted: Sequence[bpy.types.Object] = (),
    animations: bool = True,
) -> dict[MaterialVariant, list[str]]:
    """With `encodings` it is for an engine: it gets tangents, and a material for each variant, named here."""
    items = [item for item in model.objects if item.maps]
    nodes = find_nodes(file, [*(item.obj for item in items), *unwanted])
    drop_meshes(file, [nodes[obj] for obj in unwanted])
    if not animations:
        drop_takes(file)
    baked = {id(nodes[item.obj]) for item in items}
    others = [node for node in file.objects_of(b"Model", b"Mesh") if id(node) not in baked]
    geometries, slots = _Geometries(file, others), {}
    for item in items:
        node = nodes[item.obj]
        link, geometry = geometries.fresh(node, item.name)
        faces = FileMesh(item, array_of(geometry, b"Vertices").reshape(-1, 3), *layers.read_faces(geometry))
        _add_uvs(geometry, faces)
        if encodings:
            _add_tangents(geometry, faces)
            slots[item] = _divide(geometry, faces, len(file.inputs(node, b"Material")))
        if item.vertex_map:
            _add_colors(geometry, faces, encodings)
        geometries.settle(link, geometry)
    return _give_materials(file, model, {item: (nodes[item.obj], own) for item, own in slots.items()}, others)


class _Geometries:
    """Nodes that shared a mesh go on sharing it if they get the same edits. If not, each gets a copy."""

    def __init__(self, file: FbxFile, others: list[Element]) -> None:
        self._file = file
        self._taken = {link.props[1] for node in others for link in file.inputs(node, b"Geometry")}
        self._originals: dict[int, Element] = {}
        self._versions: dict[Hashable, int] = {}

    def fresh(self, node: Element, name: str) -> tuple[Element, Element]:
        """The connection to a node's mesh, and a copy of that as it came."""
        links = [
            link
            for link in self._file.inputs(node, b"Geometry")
            if self._file.source(link).props[-1] == b"Mesh"
        ]
        if len(links) != 1:
            raise CannotEdit(f'"{name}" is not one polygon mesh')
        number = links[0].props[1]
        if number not in self._originals:
            self._originals[number] = deepcopy(self._file.source(links[0]))
        return links[0], deepcopy(self._originals[number])

    def settle(self, link: Element, geometry: Element) -> None:
        original, number = self._file.source(link), link.props[1]
        values = (value for each in descendants(geometry) for value in each.props)
        key = number, hash(tuple(each.tobytes() if hasattr(each, "tobytes") else each for each in values))
        if key not in self._versions and number in self._taken:
            self._versions[key] = self._file.add_copy(geometry, original).props[0]
        elif key not in self._versions:
            original.elems[:], self._versions[key] = geometry.elems, number
            self._taken.add(number)
        link.props[1] = self._versions[key]


def _add_uvs(geometry: Element, faces: FileMesh) -> None:
    sets, channels = layers.sets_of(geometry, layers.UVS), faces.item.channels
    new, names = faces.new_channels(len(sets)), set[str]()
    if not new:
        return
    by_layer = dict(zip(faces.item.obj.data.uv_layers.keys(), sets, strict=False))
    arranged = []
    for number, layer in enumerate(channels):
        moved = by_layer.pop(layer, None) if number in new else by_layer.pop(layer)
        names.add(name := unused_name(layer, names))
        arranged.append(moved or layers.corner_set(layers.UVS, name, new[number]))
    layers.put_sets(geometry, layers.UVS, [*arranged, *sets[len(channels) :]])


def _add_tangents(geometry: Element, faces: FileMesh) -> None:
    normals, tangents = layers.read_frames(geometry)
    if not (new := faces.settle_tangents(normals, tangents)):
        return
    vectors: dict[bytes, Floats] = {layers.NORMALS: new[0]} if normals is None else {}
    vectors[layers.BINORMALS] = tangent_frames(*new)[:, 1]
    vectors[layers.TANGENTS] = new[1][:, :3]
    for kind, values in vectors.items():
        first = layers.corner_set(kind, faces.item.tangent_layer, values)
        layers.put_sets(geometry, kind, [first, *layers.sets_of(geometry, kind)[1:]])


def _add_colors(geometry: Element, faces: FileMesh, encodings: Mapping[str, Encoding] | None) -> None:
    """Engines read the first set, so for them ours goes before the artist's."""
    item, own = faces.item, layers.sets_of(geometry, layers.COLORS)
    assert item.vertex_map
    record = item.vertex_map.record
    if encodings:
        colors = faces.from_triangles(convert_vertices(item, record, encodings[item.variants[0].space]))
    else:
        colors = faces.colors(record.attribute)
    ours = layers.corner_set(layers.COLORS, record.attribute, colors)
    own = [each for each in own if value_of(each, b"Name") != record.attribute.encode()]
    layers.put_sets(geometry, layers.COLORS, [ours, *own] if encodings else [*own, ours])


def _divide(geometry: Element, faces: FileMesh, slot_count: int) -> Slots:
    """A slot keeps its number. One whose faces lie on several UDIM tiles adds more at the end."""
    sides = layers.read_faces(geometry)[1]
    firsts, variants = np.cumsum(sides) - sides, faces.item.variants
    own, wanted = (
        layers.read_material_slots(geometry)[firsts].clip(0, max(slot_count - 1, 0)),
        faces.slots()[firsts],
    )
    slots: Slots = [(slot, None) for slot in range(max(slot_count, 1))]
    divided, is_kept = own.copy(), faces.is_imported[firsts]
    for slot, variant in sorted(set(zip(own[is_kept].tolist(), wanted[is_kept].tolist(), strict=True))):
        if slots[slot][1] is None:
            slots[slot] = slot, variants[variant]
        else:
            divided[(own == slot) & (wanted == variant)] = len(slots)
            slots.append((slot, variants[variant]))
    if len(slots) > slot_count or not layers.sets_of(geometry, layers.MATERIALS):
        further = layers.sets_of(geometry, layers.MATERIALS)[1:]
        layers.put_sets(geometry, layers.MATERIALS, [layers.material_set(divided), *further])
    return slots


def _give_materials(
    file: FbxFile,
    model: ExportedModel,
    nodes: Mapping[ExportedObject, tuple[Element, Slots]],
    others: list[Element],
) -> dict[MaterialVariant, list[str]]:
    """Engines find a material by its name, so each version has one of its own."""
    taken = {link.props[1] for node in others for link in file.inputs(node, b"Material")}
    counts, names = Counter(map(name_of, file.objects_of(b"Material"))), UniqueNames()
    for name in counts:
        names.reserve(name)
    versions: dict[tuple[int | None, MaterialVariant], Element] = {}
    for node, slots in nodes.values():
        links = file.inputs(node, b"Material")
        originals = [file.source(link) for link in links] or [None]
        for number, (slot, variant) in enumerate(slots):
            if not variant:
                continue
            original = originals[slot]
            key = original and original.props[0], variant
            if key not in versions:
                if original and key[0] not in taken:
                    taken.add(key[0])
                    is_unique = counts[name_of(original)] == 1 and name_of(original)
                    versions[key] = (
                        original if is_unique else rename(original, names.claim(model.names[variant]))
                    )
                else:
                    copy = (
                        file.add_copy(deepcopy(original), original) if original else file.add(_new_material())
                    )
                    versions[key] = rename(copy, names.claim(model.names[variant]))
            if number < len(links):
                links[number].props[1] = versions[key].props[0]
            else:
                file.connect(versions[key], node)
    named: dict[MaterialVariant, list[str]] = {}
    for (_, variant), material in versions.items():
        named.setdefault(variant, []).append(name_of(material))
    return named


def _new_material() -> Element:
    header = [
        element(b"Version", "I", 102),
        element(b"ShadingModel", "S", b"lambert"),
        element(b"MultiLayer", "I", 0),
    ]
    return element(b"Material", "LSS", 0, b"\0\1Material", b"", elems=header)
