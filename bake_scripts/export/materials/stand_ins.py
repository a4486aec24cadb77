"""Giving each material that an engine cannot read a stand-in that looks the same."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np

from ...bake.plan.own_uv_layers import NEW_LAYER, put_layer, unused_name
from ...blender.data.arrays import read, read_corner_vertices, read_uvs, render_layer
from ...blender.data.scratch import Scratch
from ...blender.materials.node_search import sole_principled, surface_nodes
from ...blender.materials.opacity_and_normals import TRANSMISSION
from ...blender.materials.pbr import PbrMaterial, is_exact, read_pbr
from ...blender.materials.surface_inputs import (
    ALPHA,
    COLOR,
    EMISSION,
    METALLIC,
    NORMAL,
    ROUGHNESS,
    even_value,
)
from ...core.common.vectors import Bools
from ...core.common.wording import listed
from ...core.uv.raster import signed_areas
from ...core.uv.segmentation import FaceSet
from ...core.uv.udim import tiles_of
from ...core.uv.unwrap import unwrap
from ..model.exported_model import ExportedObject, MaterialVariant
from ..report import ExportReport
from ..textures.pixels import plain_image
from .drawing import Surface, draw_input, tile_surface
from .tiling import MOST_PIXELS, find_tile, images_of, sources_of
from .wiring import TexturePlace, plain_copy, wire

GROUPS = (COLOR, ALPHA), (METALLIC, ROUGHNESS), (EMISSION,), (NORMAL,)
"""Engines read the inputs of a group from one texture."""
UNMAPPED_SIZE = 1024
GLASS_OPACITY = 0.2
"""For a target with no transmission, where glass is blended instead."""
FURTHER_LAYERS = {
    "coat": ("Coat Weight",),
    "sheen": ("Sheen Weight", "BSDF_SHEEN"),
    "subsurface": ("Subsurface Weight", "SUBSURFACE_SCATTERING", "BSDF_TRANSLUCENT"),
    "anisotropy": ("Anisotropic",),
}
"""What a material may have beyond the inputs that are baked: a Principled BSDF's input, and other shaders."""


class MaterialRules(NamedTuple):
    holds: tuple[str, ...] = ()
    """Those of a Principled BSDF's further layers that the target has too."""
    transmits: bool = False
    leaves: Callable[[bpy.types.Material], bool] = lambda _: False
    """Picks materials that the target's exporter knows as they are."""


class _User(NamedTuple):
    item: ExportedObject
    slot: int

    @property
    def chosen(self) -> Bools:
        return self.item.slots == self.slot


def add_stand_ins(items: Sequence[ExportedObject], rules: MaterialRules, report: ExportReport) -> None:
    """Inputs are baked in a tile of their own where they repeat, and otherwise on the map's UV layer."""
    users: dict[bpy.types.Material, list[_User]] = {}
    for item in items:
        for slot, variant in enumerate(item.variants):
            if variant.material and not rules.leaves(variant.material):
                users.setdefault(variant.material, []).append(_User(item, slot))
    for material, own in users.items():
        pbr = own[0].item.variants[own[0].slot].pbr
        groups: list[tuple[str, ...]] = [names for names in GROUPS if _needs_baking(pbr, names)]
        transmission = even_value(material, TRANSMISSION)
        is_glass = transmission is None or bool(transmission.any())
        if is_glass and not (rules.transmits and _survives(material, TRANSMISSION)):
            groups.append((TRANSMISSION,))
        if lost := _lost_layers(material, rules.holds):
            report.warnings.append(
                f'"{material.name}" lost its {listed(lost)}, which the export cannot carry.'
            )
        images = len(bpy.data.images)
        stand_ins = _replace(material, groups, own) if groups else {}
        if len(bpy.data.images) > images:
            report.notes.append(f'"{material.name}" was baked to textures, as engines cannot run its nodes.')
        if is_glass and not rules.transmits:
            report.notes.append(
                f'"{material.name}" is glass, which the target lacks: it is blended if it can be.'
            )
        for stand_in, its_users in stand_ins.items():
            if is_glass and not rules.transmits:
                _blend_glass(stand_in)
            pbr = read_pbr(stand_in)
            for item, slot in its_users:
                item.variants[slot] = item.variants[slot]._replace(stand_in=stand_in, pbr=pbr)


def _survives(material: bpy.types.Material, name: str) -> bool:
    """Whether an exporter that knows an input finds it: a value or an image, on the one shader."""
    shader = sole_principled(material)
    return shader is not None and is_exact(shader, name)


def _blend_glass(stand_in: bpy.types.Material) -> None:
    """Not where a texture decides what is glass, or what is cut away."""
    shader = sole_principled(stand_in)
    assert shader
    transmission, alpha = shader.inputs[TRANSMISSION], shader.inputs[ALPHA]
    if not (transmission.is_linked or alpha.is_linked):
        alpha.default_value *= 1 - transmission.default_value * (1 - GLASS_OPACITY)


def _needs_baking(pbr: PbrMaterial, names: Sequence[str]) -> bool:
    textures = [texture for name in names if (texture := pbr.inputs[name].texture)]
    apart = any(
        each.uv_layer != textures[0].uv_layer or not np.allclose(each.matrix, textures[0].matrix)
        for each in textures
    )
    return apart or not set(names).isdisjoint(pbr.approximated)


def _lost_layers(material: bpy.types.Material, held: Sequence[str]) -> list[str]:
    def has(node: bpy.types.Node, socket: str, *shaders: str) -> bool:
        if node.type == "BSDF_PRINCIPLED":
            return bool(node.inputs[socket].is_linked or node.inputs[socket].default_value)
        return node.type in shaders

    nodes = surface_nodes(material)
    return [
        name
        for name, signs in FURTHER_LAYERS.items()
        if any(has(node, *signs) for node in nodes) and not (name in held and _survives(material, signs[0]))
    ]


def _replace(
    material: bpy.types.Material, groups: Sequence[tuple[str, ...]], users: list[_User]
) -> dict[bpy.types.Material, list[_User]]:
    """The stand-ins, each with its users."""
    shared, placed = plain_copy(material), []
    for names in groups:
        values = {name: even_value(material, name) for name in names}
        varying = [name for name, value in values.items() if value is None]
        tile = find_tile(sources_of(material, varying) if varying else [])
        if tile:
            with Scratch() as scratch:
                surface = tile_surface(tile, _meters_per_uv(users[0], tile.layer), scratch)
                values |= {name: draw_input(material, name, [surface], tile.size) for name in varying}
        else:
            placed.append(varying)
        known = {name: value for name, value in values.items() if value is not None}
        wire(
            shared, material.name, known, TexturePlace(tile.layer, tile.matrix) if tile else TexturePlace("")
        )

    by_layout: dict[Hashable, list[_User]] = {}
    for user in users:
        by_layout.setdefault(_layout_key(user) if placed else None, []).append(user)
    return {
        _on_unique_uvs(material, shared.copy(), placed, own) if placed else shared: own
        for own in by_layout.values()
    }


def _has_unique_uvs(item: ExportedObject, variant: MaterialVariant) -> bool:
    return bool(variant.map_tile and not item.stored(variant.map_tile).record.repeats)


def _layout_key(user: _User) -> Hashable:
    variant = user.item.variants[user.slot]
    return variant.map_tile if _has_unique_uvs(user.item, variant) else user.item.rest.mesh


def _on_unique_uvs(
    material: bpy.types.Material, stand_in: bpy.types.Material, groups: list[list[str]], users: list[_User]
) -> bpy.types.Material:
    first = users[0].item
    variant = first.variants[users[0].slot]
    if variant.map_tile and _has_unique_uvs(first, variant):
        layer, stem = first.stored(variant.map_tile).record.uv_layer, variant.map_tile.name
        size = tuple(getattr(plain_image(*variant.map_tile), "size", (UNMAPPED_SIZE,) * 2))
    else:
        layer, stem, size = _add_unique_layer([user.item for user in users]), first.name, (UNMAPPED_SIZE,) * 2
        users = users[:1]
    surfaces = [_surface(user, layer) for user in users]
    for names in groups:
        sides = [max(node.image.size) for node in images_of(sources_of(material, names))]
        scale = max(min(max(sides, default=0), MOST_PIXELS) // max(size), 1)
        drawn = {
            name: draw_input(material, name, surfaces, (size[0] * scale, size[1] * scale)) for name in names
        }
        wire(stand_in, f"{material.name}_{stem}", drawn, TexturePlace(layer))
    return stand_in


def _surface(user: _User, layer: str) -> Surface:
    item, chosen = user.item, user.chosen
    uvs, canvas_uvs = item.uvs(layer)[chosen], np.full((len(item.rest.mesh.loops), 2), -1, np.float32)
    canvas_uvs[item.rest.triangles[1][chosen]] = uvs - tiles_of(uvs)[:, None]
    return Surface(item.rest.mesh, canvas_uvs, layer, item.rest.matrix, item.obj)


def _add_unique_layer(items: list[ExportedObject]) -> str:
    """For objects that share a mesh, and whose map, if they have any, has no layout of its own."""
    rest = items[0].rest
    mesh, sides = rest.mesh.copy(), read(rest.mesh.polygons, "loop_total", dtype=np.int32)
    layer = unused_name(NEW_LAYER, mesh.uv_layers)
    faces = FaceSet(
        rest.points[read_corner_vertices(mesh)], np.repeat(np.arange(len(sides)), sides), rest.triangles[1]
    )
    put_layer(mesh, layer, unwrap(faces, UNMAPPED_SIZE, UNMAPPED_SIZE).uvs)
    for item in items:
        item.rest = replace(item.rest, mesh=mesh)
    return layer


def _meters_per_uv(user: _User, layer: str) -> float:
    rest = user.item.rest
    layer = layer if layer in rest.mesh.uv_layers else render_layer(rest.mesh)
    if not layer:
        return 1.0
    uv_area = np.abs(signed_areas(read_uvs(rest.mesh, layer)[rest.triangles[1][user.chosen]])).sum()
    return float(np.sqrt(rest.areas[user.chosen].sum() / uv_area)) or 1.0 if uv_area else 1.0
