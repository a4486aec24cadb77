"""The UV layers that bakes have added. A mesh remembers which they are, and what each was made for."""

from collections.abc import Container, Iterable
from itertools import count

import bpy

from ...blender.data.arrays import write_uvs
from ...blender.data.stored_maps import PROPERTY
from ...blender.materials.node_search import surface_nodes
from ...blender.scene.targets import Target
from ...core.common.vectors import Floats
from ...core.uv.packing import MIN_GAP, gap_for
from ..settings import BakeSettings, Size

NEW_LAYER = "DirectionalAO_UV"
MAX_UV_LAYERS = 8
PURPOSES = "directional_ao_layers"
MAX_GAP = 16
"""Texels between islands, beyond which a new layout would use the map much better."""


def purpose_of(settings: BakeSettings) -> str:
    return f"{settings.size} {'object' if settings.texture_set == 'auto' else settings.texture_set}"


def artists_images(material: bpy.types.Material | None) -> set[bpy.types.Image]:
    images = (node.image for node in surface_nodes(material) if node.type == "TEX_IMAGE")
    return {image for image in images if image and PROPERTY not in image and "_dirao" not in image.name}


def made_for(target: Target, layer: str) -> str:
    """Why we added this layer; empty if the artist made or textured it, so that it is never redone."""
    purpose = target.data.get(PURPOSES, {}).get(layer, "") if target.obj.type == "MESH" else ""
    if not purpose or layer not in target.mesh.uv_layers:
        return ""
    for material in target.mesh.materials:
        named = any(getattr(node, "uv_map", "") == layer for node in surface_nodes(material))
        if artists_images(material) and (named or target.mesh.uv_layers[layer].active_render):
            return ""
    return str(purpose)


def serves(purpose: str, settings: BakeSettings) -> bool:
    """Whether a layout has the right shape, and gaps of a fair width, for these settings too."""
    size_text, texture_set = purpose.split()
    then, now = Size.parse(size_text), settings.size
    return (
        purpose_of(settings).endswith(texture_set)
        and then.width * now.height == then.height * now.width
        and (then == now or MIN_GAP <= gap_for(*then) * now.width / then.width <= MAX_GAP)
    )


def free_name(targets: Iterable[Target]) -> str:
    """A name for a new layer that replaces nothing of the artist's."""
    taken = {uv.name for target in targets for uv in target.mesh.uv_layers if not made_for(target, uv.name)}
    return unused_name(NEW_LAYER, taken)


def unused_name(stem: str, taken: Container[str]) -> str:
    names = (f"{stem}.{number:03}" if number else stem for number in count())
    return next(name for name in names if name not in taken)


def has_room(mesh: bpy.types.Mesh, layer: str) -> bool:
    return layer in mesh.uv_layers or len(mesh.uv_layers) < MAX_UV_LAYERS


def put_layer(mesh: bpy.types.Mesh, layer: str, uvs: Floats, purpose: str = "") -> None:
    """Write a layer of ours. A full mesh, which must be our own copy, gives up its last spare layer."""
    if not has_room(mesh, layer):
        mesh.uv_layers.remove([uv for uv in mesh.uv_layers if not uv.active_render][-1])
    write_uvs(mesh, layer, uvs)
    if purpose:
        mesh[PURPOSES] = {**mesh.get(PURPOSES, {}), layer: purpose}
