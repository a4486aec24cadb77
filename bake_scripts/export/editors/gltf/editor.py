"""Adding a bake to the meshes and materials of a glTF file."""

from collections.abc import Hashable, Iterator, Sequence
from copy import deepcopy
from itertools import count
from typing import NamedTuple

import bpy
import numpy as np

from ....blender.models.elements import ELEMENT
from ....core.common.vectors import Floats, Ints
from ....core.common.wording import quoted
from ...model.exported_model import ExportedModel, ExportedObject, MaterialVariant
from ...report import ExportReport
from ..file_mesh import FileMesh
from .document import GltfFile
from .dropping import drop_meshes
from .occlusion import Occlusions
from .primitives import read_indices, triangle_corners, with_values
from .references import Json

VARIANTS = "KHR_materials_variants"


class _Piece(NamedTuple):
    primitive: Json
    slot: int | None
    """Into the item's variants; None for points and lines."""


class _Versions:
    """The first use of a mesh or a material edits it in place, unless something needs it as it is."""

    def __init__(self, file: GltfFile, kind: str, needed: set[int]) -> None:
        self._file, self._kind, self._taken = file, kind, set(needed)
        self.originals = deepcopy(file.items(kind))
        self._numbers: dict[tuple[int | None, Hashable], int] = {}

    def get(self, original: int | None, use: Hashable, name: str) -> tuple[int, Json | None]:
        """Its number for this use, and the item itself if it has yet to be edited for it."""
        if (original, use) in self._numbers:
            return self._numbers[original, use], None
        if original is None or original in self._taken:
            copy = {} if original is None else deepcopy(self.originals[original])
            number = self._file.add(self._kind, copy | {"name": name})
        else:
            self._taken.add(number := original)
        self._numbers[original, use] = number
        return number, self._file.json[self._kind][number]


def edit_gltf(
    file: GltfFile,
    model: ExportedModel,
    report: ExportReport,
    tangents: bool = False,
    unwanted: Sequence[bpy.types.Object] = (),
    animations: bool = True,
) -> None:
    if not animations:
        file.json.pop("animations", None)
    items = _by_node(model, report.notes)
    drop_meshes(file, {obj[ELEMENT] for obj in unwanted if ELEMENT in obj} - set(items))
    nodes = file.items("nodes")
    unbaked = {node["mesh"] for number, node in enumerate(nodes) if "mesh" in node and number not in items}
    meshes, made = _Versions(file, "meshes", unbaked), dict[Hashable, list[_Piece]]()
    mapped: list[tuple[Json, MaterialVariant]] = []
    for number, item in items.items():
        original = nodes[number]["mesh"]
        primitives = meshes.originals[original]["primitives"]
        faces, corners = _read_mesh(file, item, primitives)
        values = _new_values(file, faces, primitives, corners, tangents)
        slots = np.where(faces.is_imported, faces.slots(), -1)
        shape = original, slots.tobytes(), *((name, rows.tobytes()) for name, rows in values.items())
        if shape not in made:
            made[shape] = list(_pieces(file, primitives, corners, values, slots))
        use = id(made[shape]), *((variant.map_tile, variant.channel) for variant in item.variants)
        nodes[number]["mesh"], mesh = meshes.get(original, use, item.name)
        if mesh is not None:
            mesh["primitives"] = [deepcopy(piece.primitive) for piece in made[shape]]
            pairs = zip(mesh["primitives"], made[shape], strict=True)
            mapped += [(each, item.variants[piece.slot]) for each, piece in pairs if piece.slot is not None]
    give_materials(file, model, [pair for pair in mapped if pair[1].map_tile], report.notes)


def _by_node(model: ExportedModel, notes: list[str]) -> dict[int, ExportedObject]:
    items: dict[int, ExportedObject] = {}
    for item in [each for each in model.objects if each.maps]:
        items.setdefault(item.obj[ELEMENT], item)
    if others := [item.name for item in model.objects if item.maps and items[item.obj[ELEMENT]] != item]:
        notes.append(f"GPU instances have one material, so {quoted(others)} show the map of the first.")
    return dict(sorted(items.items()))


def _read_mesh(file: GltfFile, item: ExportedObject, primitives: list[Json]) -> tuple[FileMesh, list[Ints]]:
    """Also returns each primitive's corners. Blender takes the vertices in use, primitive after primitive."""
    points: list[Floats] = []
    vertices, corners = [], []
    for primitive in primitives:
        if "POSITION" not in primitive["attributes"]:
            corners.append(np.empty(0, int))
            continue
        indices = read_indices(file, primitive)
        used = np.unique(indices)
        corners.append(triangle_corners(primitive, indices))
        vertices.append(np.searchsorted(used, corners[-1]) + sum(map(len, points)))
        points.append(file.read(primitive["attributes"]["POSITION"])[used])
    joined = np.concatenate(vertices)
    return FileMesh(item, np.concatenate(points), joined, np.full(len(joined) // 3, 3)), corners


def _set_count(primitive: Json, kind: str) -> int:
    return next(number for number in count() if f"{kind}_{number}" not in primitive["attributes"])


def _new_values(
    file: GltfFile, faces: FileMesh, primitives: list[Json], corners: list[Ints], tangents: bool
) -> dict[str, Floats]:
    """By attribute, for all the corners of a mesh."""
    uv_sets, color_sets = (
        max(_set_count(each, kind) for each in primitives) for kind in ("TEXCOORD", "COLOR")
    )
    values = {
        f"TEXCOORD_{number}": uvs * (1, -1) + (0, 1) for number, uvs in faces.new_channels(uv_sets).items()
    }
    stored = faces.item.vertex_map
    if stored:  # viewers multiply the base color by the first set, so that is never ours
        values[f"COLOR_{max(color_sets, 1)}"] = faces.colors(stored.record.attribute)
    if tangents:
        own = [_at_corners(file, primitives, corners, name) for name in ("NORMAL", "TANGENT")]
        if new := faces.settle_tangents(*own):
            values |= {"TANGENT": new[1]} | ({"NORMAL": new[0]} if own[0] is None else {})
    return values


def _at_corners(file: GltfFile, primitives: list[Json], corners: list[Ints], name: str) -> Floats | None:
    """Directions that may be stored as integers; None unless every triangle has them."""
    pairs = [
        (each["attributes"].get(name), own) for each, own in zip(primitives, corners, strict=True) if len(own)
    ]
    if any(accessor is None for accessor, _ in pairs):
        return None
    arrays = [file.read(accessor)[own] for accessor, own in pairs]
    return np.concatenate(
        [each / (1 if each.dtype.kind == "f" else np.iinfo(each.dtype).max) for each in arrays]
    )


def _pieces(
    file: GltfFile, primitives: list[Json], corners: list[Ints], values: dict[str, Floats], slots: Ints
) -> Iterator[_Piece]:
    """A primitive stays one, unless it lies on several UDIM tiles. Dropped triangles have a slot of -1."""
    ends = np.cumsum([len(each) for each in corners])
    for primitive, own, end in zip(primitives, corners, ends, strict=True):
        if not len(own):
            yield _Piece(primitive, None)
            continue
        span = np.arange(end - len(own), end)
        of_triangles = slots[span][::3]
        used = np.unique(of_triangles[of_triangles >= 0]).tolist() or [0]
        for slot in used:
            chosen = (np.where(of_triangles < 0, used[0], of_triangles) == slot).repeat(3)
            rows = _without_gaps(primitive, {name: each[span[chosen]] for name, each in values.items()})
            yield _Piece(with_values(file, primitive, own[chosen], rows, len(used) == 1), slot)


def _without_gaps(primitive: Json, values: dict[str, Floats]) -> dict[str, Floats]:
    """A primitive's sets must be numbered from 0, but it may have fewer than the others of its mesh."""
    filled = dict(values)
    for name, rows in values.items():
        kind, _, number = name.partition("_")
        filler = np.ones_like(rows) if kind == "COLOR" else rows
        for lower in range(_set_count(primitive, kind), int(number or 0)):
            filled.setdefault(f"{kind}_{lower}", filler)
    return filled


def _material_holders(primitive: Json) -> list[Json]:
    return [primitive, *primitive.get("extensions", {}).get(VARIANTS, {}).get("mappings", ())]


def give_materials(
    file: GltfFile, model: ExportedModel, mapped: list[tuple[Json, MaterialVariant]], notes: list[str]
) -> None:
    edited = {id(primitive) for primitive, _ in mapped}
    others = [each for mesh in file.kept_meshes() for each in mesh["primitives"] if id(each) not in edited]
    needed = {
        holder["material"] for each in others for holder in _material_holders(each) if "material" in holder
    }
    materials, occlusions = _Versions(file, "materials", needed), Occlusions(file, model, notes)
    for primitive, variant in mapped:
        assert variant.map_tile
        for holder in _material_holders(primitive):
            original, use = holder.get("material"), (variant.map_tile, variant.channel or 0)
            own_name = "" if original is None else materials.originals[original].get("name")
            name = f"{own_name}_{variant.map_tile.name}" if own_name else variant.map_tile.name
            holder["material"], material = materials.get(original, use, name)
            if material is not None:
                occlusions.add(material, *use)
                _animate_alike(file, original, holder["material"])


def _animate_alike(file: GltfFile, original: int | None, copy: int) -> None:
    """KHR_animation_pointer can animate a material, and its copies must follow."""
    prefix = f"/materials/{original}/"
    for animation in file.items("animations") if original != copy else ():
        for channel in deepcopy([each for each in animation["channels"] if "extensions" in each["target"]]):
            target = channel["target"]["extensions"].get("KHR_animation_pointer", {})
            if target.get("pointer", "").startswith(prefix):
                target["pointer"] = f"/materials/{copy}/{target['pointer'].removeprefix(prefix)}"
                animation["channels"].append(channel)
