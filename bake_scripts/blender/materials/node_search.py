"""Following the links of a material's nodes."""

from collections.abc import Iterator
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Euler, Matrix

from ...core.common.vectors import Floats
from ..data.stored_maps import PROPERTY

CHANNELS = {"Red": 0, "Green": 1, "Blue": 2, "Alpha": 3}


@dataclass(frozen=True, eq=False)
class ImageTexture:
    image: bpy.types.Image
    channel: int | None
    """The one channel that is used, 0 to 3; None for the colour."""
    uv_layer: str
    """Empty for the mesh's render layer."""
    matrix: Floats
    """(4, 4), what a Mapping node does to the UVs."""
    extension: str = "REPEAT"

    def place(self, uvs: Floats) -> Floats:
        """Where in the image some UVs, (..., 2), read."""
        return uvs @ self.matrix[:2, :2].T + self.matrix[:2, 3]


def is_our_group(node: bpy.types.Node) -> bool:
    return node.type == "GROUP" and node.node_tree is not None and PROPERTY in node.node_tree


def source_of(socket: bpy.types.NodeSocket) -> bpy.types.NodeSocket | None:
    """The output that feeds an input, past reroutes and muted nodes."""
    source = next((link.from_socket for link in socket.links if not link.is_muted), None)
    if source and source.node.type == "REROUTE":
        return source_of(source.node.inputs[0])
    if source and is_our_group(source.node) and source.name in source.node.inputs:
        return source_of(source.node.inputs[source.name])  # or the last map would bend the next
    if source and source.node.mute:
        through = [link.from_socket for link in source.node.internal_links if link.to_socket == source]
        return source_of(through[0]) if through else None
    return source


def feeder(node: bpy.types.Node | None, socket: str, kind: str) -> bpy.types.Node | None:
    """The node that feeds one of a node's inputs, if it is of that kind."""
    source = node and source_of(node.inputs[socket])
    return source.node if source and source.node.type == kind else None


def upstream(socket: bpy.types.NodeSocket) -> Iterator[bpy.types.NodeSocket]:
    """Every output socket that feeds an input, nearest first along each branch, also inside groups."""
    seen: set[bpy.types.NodeSocket] = set()
    waiting = [socket]
    while waiting:
        for link in waiting.pop().links:
            source, node = link.from_socket, link.from_node
            if link.is_muted or source in seen:
                continue
            seen.add(source)
            if is_our_group(node):  # the material counts as it was before the map went into it
                waiting += [given for given in node.inputs if given.name == source.name]
                continue
            yield source
            waiting += reversed(node.inputs)
            if node.type == "GROUP" and node.node_tree:
                outputs = (inner for inner in node.node_tree.nodes if inner.type == "GROUP_OUTPUT")
                waiting += [s for inner in outputs for s in inner.inputs if s.identifier == source.identifier]


def output_node(material: bpy.types.Material | None) -> bpy.types.Node | None:
    """The output that Cycles uses."""
    if not material or not material.node_tree or (bpy.app.version < (5, 0) and not material.use_nodes):
        return None
    return material.node_tree.get_output_node("CYCLES")


def surface_nodes(material: bpy.types.Material | None) -> list[bpy.types.Node]:
    """Every node that feeds the material's surface."""
    output = output_node(material)
    return list(dict.fromkeys(s.node for s in upstream(output.inputs["Surface"]))) if output else []


def principled(material: bpy.types.Material | None) -> bpy.types.Node | None:
    return next((node for node in surface_nodes(material) if node.type == "BSDF_PRINCIPLED"), None)


def find_texture(socket: bpy.types.NodeSocket) -> ImageTexture | None:
    """The first image texture behind an input."""
    channel = None
    for source in upstream(socket):
        if source.node.type in ("SEPARATE_COLOR", "TEX_IMAGE"):
            channel = CHANNELS.get(source.name, channel)
        if source.node.type == "TEX_IMAGE" and source.node.image:
            return texture_of(source.node, channel)
    return None


def texture_of(node: bpy.types.Node, channel: int | None = None) -> ImageTexture:
    feeding = [behind.node for behind in upstream(node.inputs["Vector"])]
    uv_layer = next((each.uv_map for each in feeding if each.type == "UVMAP"), "")
    mapping = next((each for each in feeding if each.type == "MAPPING"), None)
    return ImageTexture(node.image, channel, uv_layer, _mapping_matrix(mapping), node.extension)


def reads_uvs(node: bpy.types.Node) -> bool:
    """Whether an image node lies flat on a UV layer, perhaps under one fixed Mapping."""
    own = node.texture_mapping
    if node.projection != "FLAT" or (*own.translation, *own.rotation, *own.scale) != (0,) * 6 + (1,) * 3:
        return False
    if not node.inputs["Vector"].is_linked:
        return True
    source = source_of(node.inputs["Vector"])
    if source and source.node.type == "MAPPING":
        vector, *others = source.node.inputs
        if source.node.vector_type not in ("POINT", "TEXTURE") or any(other.is_linked for other in others):
            return False
        source = source_of(vector)
    return source is not None and source.node.type in ("UVMAP", "TEX_COORD") and source.name == "UV"


def sole_principled(material: bpy.types.Material | None) -> bpy.types.Node | None:
    """The Principled BSDF that is the whole surface, if one is."""
    return feeder(output_node(material), "Surface", "BSDF_PRINCIPLED")


def _mapping_matrix(node: bpy.types.Node | None) -> Floats:
    if node is None:
        return np.eye(4)
    location, rotation, scale = (node.inputs[index].default_value for index in (1, 2, 3))
    matrix = Matrix.LocRotScale(location, Euler(rotation), scale)
    return np.array(matrix.inverted_safe() if node.vector_type == "TEXTURE" else matrix)
