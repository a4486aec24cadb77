"""The custom properties and the images that Blender's exporters get to see."""

import json
from collections.abc import Iterable
from typing import Any

import bpy

from ...blender.data.stored_maps import PROPERTY
from ..textures.pixels import is_readable, left_out


def drop_our_properties() -> None:
    for block in _exported_blocks():
        for key in [key for key in block.keys() if key.startswith(PROPERTY)]:  # noqa: SIM118
            del block[key]


def properties_as_text() -> None:
    """FBX has no nested properties, and Blender would write their address in memory."""
    for block in _exported_blocks():
        for key, value in [pair for pair in block.items() if pair[0] not in block.bl_rna.properties]:
            if isinstance(value, bpy.types.ID):
                block[key] = value.name
            elif isinstance(value, list) or hasattr(value, "to_dict"):
                block[key] = json.dumps(value, default=_plain)


def _plain(value: Any) -> Any:
    return (
        value.name
        if isinstance(value, bpy.types.ID)
        else value.to_dict()
        if hasattr(value, "to_dict")
        else list(value)
    )


def addon_settings() -> set[str]:
    """The names under which add-ons keep their settings, beside the artist's custom properties."""
    names: set[str] = set()
    for block in _exported_blocks():
        names.update(key for key in block.keys() if key in block.bl_rna.properties)  # noqa: SIM118
        if bpy.app.version >= (5, 0):
            names.update((block.bl_system_properties_get() or {}).keys())
    return names


def _exported_blocks() -> set[bpy.types.ID]:
    objects = list(bpy.context.scene.objects)
    materials = {slot.material for obj in objects for slot in obj.material_slots}
    return {bpy.context.scene, *objects, *(obj.data for obj in objects), *materials} - {None}


def drop_unreadable_images(materials: Iterable[bpy.types.Material], warnings: list[str]) -> None:
    """An exporter embeds whatever file a texture names, be it an image or a private letter."""
    trees, seen = [each.node_tree for each in materials if each.node_tree], set()
    while trees:
        seen.add(tree := trees.pop())
        for node in list(tree.nodes):
            if node.type == "GROUP" and node.node_tree and node.node_tree.is_missing:
                tree.nodes.remove(node)  # its library is gone, and the glTF exporter stops at it
            elif node.type == "GROUP" and node.node_tree and node.node_tree not in seen:
                trees.append(node.node_tree)
            elif node.type == "TEX_IMAGE" and node.image and not is_readable(node.image):
                warnings.append(left_out(node.image.name))
                tree.nodes.remove(node)
