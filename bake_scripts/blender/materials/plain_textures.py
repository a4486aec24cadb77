"""Recognising the commonest normal maps and cutouts: one image on a UV layer, into one shader.

Each answer is None if the material does anything else, or might.
"""

import operator
from typing import NamedTuple

import bpy

from .node_search import (
    ImageTexture,
    feeder,
    find_texture,
    output_node,
    reads_uvs,
    sole_principled,
    source_of,
    upstream,
)

OPERATIONS = {
    "MULTIPLY": operator.mul,
    "SUBTRACT": operator.sub,
    "LESS_THAN": operator.lt,
    "GREATER_THAN": operator.gt,
    "ROUND": lambda value, _: (value + 0.5) // 1,
}
"""The Math nodes that importers put after an image's alpha."""


class NormalMap(NamedTuple):
    texture: ImageTexture
    tangent_layer: str
    """Empty for the mesh's render layer."""
    strength: float
    flip_green: bool


def plain_normal_map(material: bpy.types.Material) -> NormalMap | None:
    node = feeder(_shader(material), "Normal", "NORMAL_MAP")
    if not node or node.space != "TANGENT" or node.inputs["Strength"].is_linked:
        return None
    picture = feeder(node, "Color", "TEX_IMAGE")
    texture = _plain_texture(node.inputs["Color"])
    if not (picture and texture) or texture.channel or picture.interpolation != "Linear":
        return None
    if not texture.image.colorspace_settings.is_data or picture.extension != "REPEAT":
        return None
    flip_green = getattr(node, "convention", "") == "DIRECTX"  # since Blender 5.1
    return NormalMap(texture, node.uv_map, node.inputs["Strength"].default_value, flip_green)


def plain_cutout(material: bpy.types.Material) -> ImageTexture | None:
    """The texture that alone decides its opacity, if it is clear wherever that texture's alpha is 0."""
    shader = _shader(material)
    if not shader or _value_where_clear(shader.inputs["Alpha"]) != 0:
        return None
    texture = _plain_texture(shader.inputs["Alpha"])
    return texture if texture and texture.image.alpha_mode != "NONE" else None


def _value_where_clear(socket: bpy.types.NodeSocket) -> float | None:
    source = source_of(socket)
    if source is None:
        return socket.default_value
    if source.node.type == "TEX_IMAGE":
        return 0 if source.name == "Alpha" else None
    if source.node.type != "MATH" or source.node.operation not in OPERATIONS or source.node.use_clamp:
        return None
    first, second = map(_value_where_clear, source.node.inputs[:2])
    return None if first is None or second is None else OPERATIONS[source.node.operation](first, second)


def _shader(material: bpy.types.Material) -> bpy.types.Node | None:
    output = output_node(material)
    if output is None or output.inputs["Displacement"].is_linked:
        return None
    return sole_principled(material)


def _plain_texture(socket: bpy.types.NodeSocket) -> ImageTexture | None:
    nodes = {source.node for source in upstream(socket)}
    pictures = [node for node in nodes if node.type == "TEX_IMAGE"]
    if len(pictures) != 1 or any(node.mute or node.type == "GROUP" for node in nodes):
        return None
    return find_texture(socket) if _is_plain_image(pictures[0]) and reads_uvs(pictures[0]) else None


def _is_plain_image(node: bpy.types.Node) -> bool:
    image = node.image
    return (
        image is not None
        and image.source in ("FILE", "GENERATED")
        and image.size[0] > 0
        and image.channels == 4
    )
