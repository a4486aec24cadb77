"""Reducing a material to one thing about it: how much it blocks, or how it bends the normal."""

from collections.abc import Callable
from typing import NamedTuple

import bpy

from ..data.node_trees import Value, add_node, calculate_vector, feed
from ..data.scratch import Scratch
from .node_search import feeder, output_node, source_of, surface_nodes


class ShaderQuantity(NamedTuple):
    of_shader: Callable[[bpy.types.Node], Value | None]
    """A socket that gives the value for one BSDF; None for the default."""
    default: float
    of_sum: str
    """The vector operation that stands for an Add Shader."""


def is_only_a_volume(material: bpy.types.Material | None) -> bool:
    """Fog and the like: a render shows no surface."""
    output = output_node(material)
    return bool(output and output.inputs["Volume"].is_linked and not output.inputs["Surface"].is_linked)


def may_be_cut_out(material: bpy.types.Material | None) -> bool:
    return any(
        node.type == "BSDF_TRANSPARENT"
        or (node.type == "BSDF_PRINCIPLED" and not _is_one(node.inputs["Alpha"]))
        for node in surface_nodes(material)
    )


def may_bend_normals(material: bpy.types.Material | None) -> bool:
    shaders = (node for node in surface_nodes(material) if node.outputs and node.outputs[0].type == "SHADER")
    return any("Normal" in node.inputs and node.inputs["Normal"].is_linked for node in shaders) or bool(
        _displacement(material)
    )


def extract_opacity(material: bpy.types.Material, scratch: Scratch) -> Value:
    """Add nodes to a private copy of a material that give its opacity, 0 to 1."""
    return _read(_surface(material), ShaderQuantity(_opacity, 1.0, "MINIMUM"), scratch)


def extract_normal_offset(material: bpy.types.Material, scratch: Scratch) -> Value:
    """Add nodes to a private copy of a material that give what it adds to the world-space normal."""
    tree = material.node_tree
    normal_offset = _read(_surface(material), ShaderQuantity(_normal_offset, 0.0, "ADD"), scratch)
    if displacement := _displacement(material):
        bump = add_node(tree, "Bump")
        for name, source in (("Height", "Height"), ("Distance", "Scale")):
            feed(bump.inputs[name], _value(displacement.inputs[source]))
        normal_offset = calculate_vector(tree, "ADD", normal_offset, _less_the_smooth_normal(bump.outputs[0]))
    return normal_offset


def _opacity(shader: bpy.types.Node) -> Value | None:
    if shader.type == "BSDF_TRANSPARENT":
        return _constant(shader.id_data, 0.0)
    return _value(shader.inputs["Alpha"]) if shader.type == "BSDF_PRINCIPLED" else None


def _normal_offset(shader: bpy.types.Node) -> Value | None:
    normal = source_of(shader.inputs["Normal"]) if "Normal" in shader.inputs else None
    if normal and normal.node.type == "GROUP_INPUT" and not normal.node.get(_FED + normal.identifier):
        return None
    return normal and _less_the_smooth_normal(normal)


def _less_the_smooth_normal(normal: bpy.types.NodeSocket) -> Value:
    tree = normal.id_data
    smooth = add_node(tree, "NewGeometry").outputs["Normal"]
    return calculate_vector(tree, "SUBTRACT", calculate_vector(tree, "NORMALIZE", normal), smooth)


def _read(socket: bpy.types.NodeSocket, quantity: ShaderQuantity, scratch: Scratch) -> Value:
    """The reading of the shader that feeds an input, as a socket in the same tree."""
    source, tree = source_of(socket), socket.id_data
    if source is None:
        return _constant(tree, quantity.default)
    node = source.node
    if node.type == "MIX_SHADER":
        shaders = [_read(shader, quantity, scratch) for shader in node.inputs[1:]]
        value = add_node(tree, "MixRGB", _value(node.inputs[0]), *shaders).outputs[0]
    elif node.type == "ADD_SHADER":
        value = calculate_vector(tree, quantity.of_sum, *(_read(s, quantity, scratch) for s in node.inputs))
    elif node.type == "GROUP" and node.node_tree:
        value = _read_group(node, source.identifier, quantity, scratch)
    elif node.type == "GROUP_INPUT":
        value = node.outputs.get(_TWIN + source.identifier)
    else:
        value = quantity.of_shader(node)
    return value or _constant(tree, quantity.default)


def _read_group(node: bpy.types.Node, output: str, quantity: ShaderQuantity, scratch: Scratch) -> Value:
    """Gives a copy of the group a socket for the reading beside each shader socket."""
    group = node.node_tree = scratch.add(node.node_tree.copy())
    for inner in group.nodes:
        if inner.type == "GROUP_INPUT":
            for socket in node.inputs:
                inner[_FED + socket.identifier] = socket.is_linked
    for identifier in [socket.identifier for socket in node.inputs if socket.type == "SHADER"]:
        value = _read(_find(node.inputs, identifier), quantity, scratch)
        if _TWIN + identifier not in node.inputs:
            group.interface.new_socket(_TWIN + identifier, in_out="INPUT", socket_type="NodeSocketVector")
        feed(node.inputs[_TWIN + identifier], value)
    name = f"{_TWIN}{len(node.outputs)}"
    group.interface.new_socket(name, in_out="OUTPUT", socket_type="NodeSocketVector")
    for inner in [inner for inner in group.nodes if inner.type == "GROUP_OUTPUT"]:
        value = _read(_find(inner.inputs, output), quantity, scratch)
        feed(inner.inputs[name], value)
    return node.outputs[name]


_TWIN, _FED = "dirao reading ", "dirao fed "


def _surface(material: bpy.types.Material) -> bpy.types.NodeSocket:
    return material.node_tree.get_output_node("CYCLES").inputs["Surface"]


def _find(sockets: bpy.types.NodeInputs, identifier: str) -> bpy.types.NodeSocket:
    return next(socket for socket in sockets if socket.identifier == identifier)


def _displacement(material: bpy.types.Material | None) -> bpy.types.Node | None:
    return feeder(output_node(material), "Displacement", "DISPLACEMENT")


def _value(socket: bpy.types.NodeSocket) -> Value:
    return source_of(socket) or _constant(socket.id_data, socket.default_value)


def _constant(tree: bpy.types.NodeTree, value: float) -> Value:
    socket = add_node(tree, "Value").outputs[0]
    socket.default_value = value
    return socket


def _is_one(socket: bpy.types.NodeSocket) -> bool:
    return not socket.is_linked and socket.default_value == 1
