"""Reducing a tree of mixed shaders to one quantity, by adding nodes to a private copy of the material."""

from collections.abc import Callable
from typing import NamedTuple

import bpy

from ..data.node_trees import Value, add_node, calculate_vector, feed
from ..data.scratch import Scratch
from .node_search import source_of

CAMERA_RAY, SHADOW_RAY = "Is Camera Ray", "Is Shadow Ray"
_TWIN, _FED = "dirao reading ", "dirao fed "


class ShaderQuantity(NamedTuple):
    name: str
    of_shader: Callable[[bpy.types.Node], Value | None]
    """A socket that gives the value for one BSDF; None for the default."""
    default: float
    of_sum: str
    """The vector operation that stands for an Add Shader."""
    rays: tuple[str, ...] = (CAMERA_RAY,)
    """The outputs of a Light Path node that count as true where they switch between shaders."""


def read_quantity(material: bpy.types.Material, quantity: ShaderQuantity, scratch: Scratch) -> Value:
    return _read(material.node_tree.get_output_node("CYCLES").inputs["Surface"], quantity, scratch)


def switching_ray(node: bpy.types.Node) -> str:
    """The kind of ray for which a Mix Shader takes its second shader; empty for any other node."""
    factor = source_of(node.inputs[0]) if node.type == "MIX_SHADER" else None
    return (
        factor.name if factor and factor.node.type == "LIGHT_PATH" and factor.name.startswith("Is ") else ""
    )


def is_fed(source: bpy.types.NodeSocket) -> bool:
    """False for the input of a group that nothing is linked to. It is known only during a reading."""
    return source.node.type != "GROUP_INPUT" or bool(source.node.get(_FED + source.identifier))


def input_value(socket: bpy.types.NodeSocket) -> Value:
    return source_of(socket) or constant(socket.id_data, socket.default_value)


def constant(tree: bpy.types.NodeTree, value: Value) -> Value:
    socket = add_node(tree, "Value" if isinstance(value, int | float) else "RGB").outputs[0]
    socket.default_value = value
    return socket


def _read(socket: bpy.types.NodeSocket, quantity: ShaderQuantity, scratch: Scratch) -> Value:
    """The reading of the shader that feeds an input, as a socket in the same tree."""
    source, tree = source_of(socket), socket.id_data
    if source is None:
        return constant(tree, quantity.default)
    node, twin = source.node, _TWIN + quantity.name
    if source.type != "SHADER":  # a color in a shader's place glows
        node = add_node(tree, "Emission", source, 1.0)
    if ray := switching_ray(node):
        value = _read(node.inputs[1 + (ray in quantity.rays)], quantity, scratch)
    elif node.type == "MIX_SHADER":
        shaders = [_read(shader, quantity, scratch) for shader in node.inputs[1:]]
        value = add_node(tree, "MixRGB", input_value(node.inputs[0]), *shaders).outputs[0]
    elif node.type == "ADD_SHADER":
        value = calculate_vector(tree, quantity.of_sum, *(_read(s, quantity, scratch) for s in node.inputs))
    elif node.type == "GROUP" and node.node_tree and not node.node_tree.is_missing:
        value = _read_group(node, source.identifier, quantity, scratch)
    elif node.type == "GROUP_INPUT":
        value = node.outputs.get(twin + source.identifier)
    else:
        value = quantity.of_shader(node)
    return value or constant(tree, quantity.default)


def _read_group(node: bpy.types.Node, output: str, quantity: ShaderQuantity, scratch: Scratch) -> Value:
    """Gives a copy of the group a socket for the reading beside each shader socket."""
    twin = _TWIN + quantity.name
    group = node.node_tree = scratch.add(node.node_tree.copy())
    for inner in group.nodes:
        if inner.type == "GROUP_INPUT":
            for socket in node.inputs:
                inner[_FED + socket.identifier] = socket.is_linked
    for identifier in [socket.identifier for socket in node.inputs if socket.type == "SHADER"]:
        value = _read(_find(node.inputs, identifier), quantity, scratch)
        if twin + identifier not in node.inputs:
            group.interface.new_socket(twin + identifier, in_out="INPUT", socket_type="NodeSocketVector")
        feed(node.inputs[twin + identifier], value)
    name = f"{_TWIN}{len(node.outputs)}"
    group.interface.new_socket(name, in_out="OUTPUT", socket_type="NodeSocketVector")
    for inner in [inner for inner in group.nodes if inner.type == "GROUP_OUTPUT"]:
        value = _read(_find(inner.inputs, output), quantity, scratch)
        feed(inner.inputs[name], value)
    return node.outputs[name]


def _find(sockets: bpy.types.NodeInputs, identifier: str) -> bpy.types.NodeSocket:
    return next(socket for socket in sockets if socket.identifier == identifier)
