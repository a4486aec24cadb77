"""Which faces share a map, and which of their UV layers it can be baked on."""

from dataclasses import dataclass, replace
from itertools import combinations

import bpy
import numpy as np

from ...blender.data.arrays import read_uvs
from ...blender.scene.object_names import detail_level
from ...blender.scene.targets import Target
from ...core.common.errors import DiraoError
from ...core.common.options import suggestion
from ...core.common.vectors import Bools
from ...core.uv.fitness import Layout, Verdict, judge
from ..settings import BakeSettings
from .own_uv_layers import artists_images, free_name, made_for, serves


@dataclass(frozen=True, eq=False)
class Member:
    target: Target
    slots: tuple[int, ...] | None = None

    @property
    def chosen(self) -> Bools | slice:
        """Picks its triangles from the target's."""
        return slice(None) if self.slots is None else np.isin(self.target.slots, self.slots)


@dataclass(frozen=True, eq=False)
class TextureSet:
    name: str
    members: list[Member]
    layer: str = ""
    """Empty for a vertex target."""
    udim: bool = False
    fault: str = ""
    """Why it needs a new layer."""
    strays: float = 0.0
    """The share of its surface that lies outside the map."""
    home: tuple[float, ...] | None = None
    """The one tile that is baked, if it has strays in others."""


def find_texture_sets(targets: list[Target], settings: BakeSettings) -> list[TextureSet]:
    """The texture sets, each with the layer to bake on. Those with a fault name a layer yet to be made."""
    if settings.target != "texture":
        return [TextureSet(target.obj.name, [Member(target)]) for target in targets]
    if settings.texture_set in ("auto", "object"):
        sets = [each for target in targets for each in _own_sets(target, settings)]
    else:
        sets = _spread_faults(_shared_sets(targets, settings))
    layer = free_name(member.target for each in sets if each.fault for member in each.members)
    return [replace(each, layer=layer) if each.fault else each for each in sets]


def _shared_sets(targets: list[Target], settings: BakeSettings) -> list[TextureSet]:
    """Each level of detail gets its own sets, because levels overlap and would shade each other."""
    groups: dict[tuple[object, int], tuple[str, list[Member]]] = {}
    atlas = f"{min(target.obj.name for target in targets)}_atlas"
    for target in targets:
        level = detail_level(target.obj.name)[1]
        members = {None: Member(target)} if settings.texture_set == "atlas" else _by_material(target)
        for material, member in members.items():
            owner = None if settings.texture_set == "atlas" else material or target.obj
            name = (owner.name if owner else atlas) + (f"_LOD{level}" if level else "")
            groups.setdefault((owner, level), (name, []))[1].append(member)
    return [_choose_layer(name, members, settings) for name, members in groups.values()]


def _spread_faults(sets: list[TextureSet]) -> list[TextureSet]:
    """A layer is made for whole objects, so sets that share an object get a new one together."""
    fault = "it shares an object with a map that needs one"
    while True:
        unfit = {member.target for each in sets if each.fault for member in each.members}
        joining = {each for each in sets if not each.fault and any(m.target in unfit for m in each.members)}
        if not joining:
            return sets
        sets = [replace(each, udim=False, fault=fault) if each in joining else each for each in sets]


def _own_sets(target: Target, settings: BakeSettings) -> list[TextureSet]:
    name = target.obj.name
    if settings.texture_set == "auto" and len(target.mesh.materials) > 1:
        members = _by_material(target)
        images = [artists_images(material) for material in members]
        if len(members) > 1 and all(images) and not any(a & b for a, b in combinations(images, 2)):
            sets = [_choose_layer(f"{name}_{m.name}", [each], settings) for m, each in members.items() if m]
            # A layer of ours ignores the texture sets, and so does the one that is made if any is unfit.
            if all(each.layer and not made_for(target, each.layer) for each in sets):
                return sets
    return [_choose_layer(name, [Member(target)], settings)]


def _by_material(target: Target) -> dict[bpy.types.Material | None, Member]:
    materials = list(target.mesh.materials) or [None]
    slots: dict[bpy.types.Material | None, list[int]] = {}
    for slot in np.unique(target.slots).tolist():
        slots.setdefault(materials[slot], []).append(slot)
    return {
        material: Member(target, tuple(used) if len(slots) > 1 else None) for material, used in slots.items()
    }


def _choose_layer(name: str, members: list[Member], settings: BakeSettings) -> TextureSet:
    if settings.uv:
        return _forced_layer(name, members, settings.uv)
    faults, purposes = [], set()
    for layer in _common_layers(members):
        verdict = judge_layer(members, layer)
        purposes = {made_for(member.target, layer) for member in members} - {""}
        if not all(serves(purpose, settings) for purpose in purposes):
            verdict = Verdict(fault="was laid out for other settings")
        if not verdict.fault:
            return TextureSet(name, members, layer, verdict.udim)
        faults.append(f'UV layer "{layer}" {verdict.fault}')
    missing = "there is no UV layer" if len(members) == 1 else "its objects have no UV layer in common"
    return TextureSet(name, members, fault=faults[-1 if purposes else 0] if faults else missing)


def _common_layers(members: list[Member]) -> list[str]:
    """The render layer first, and ours last."""
    target = members[0].target
    layers = sorted(target.mesh.uv_layers, key=lambda uv: (made_for(target, uv.name), not uv.active_render))
    return [uv.name for uv in layers if all(uv.name in member.target.mesh.uv_layers for member in members)]


def _forced_layer(name: str, members: list[Member], layer: str) -> TextureSet:
    for member in members:
        known = member.target.mesh.uv_layers.keys()
        if layer not in known:
            way_out = suggestion(layer, known) or " Leave out --uv and a layer is found or made."
            raise DiraoError(f'"{member.target.obj.name}" has no UV layer "{layer}".{way_out}')
    verdict = judge_layer(members, layer, forced=True)
    if verdict.fault:
        raise DiraoError(
            f'"{name}": UV layer "{layer}" {verdict.fault}. Leave out --uv and a new layer is made.'
        )
    return TextureSet(name, members, layer, verdict.udim, strays=verdict.outside, home=verdict.home)


def judge_layer(members: list[Member], layer: str, forced: bool = False) -> Verdict:
    columns, first_vertex = [], 0
    for member in members:
        target, chosen = member.target, member.chosen
        vertices, corners = target.triangles
        uvs = read_uvs(target.mesh, layer)[corners[chosen]]
        columns.append((uvs, target.areas[chosen], vertices[chosen] + first_vertex))
        first_vertex += len(target.points)
    uvs, areas, vertices = map(np.concatenate, zip(*columns, strict=True))
    return judge(Layout(uvs, areas, vertices, _has_tiled_textures(members, layer)), forced)


def _has_tiled_textures(members: list[Member], layer: str) -> bool | None:
    meshes = {member.target.mesh for member in members if member.target.mesh.uv_layers[layer].active_render}
    materials = {material for mesh in meshes for material in mesh.materials}
    images = [image for material in materials for image in artists_images(material)]
    return any(image.source == "TILED" for image in images) if images else None
