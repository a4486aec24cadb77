"""Building shader graphs in few words."""

from typing import Any

import bpy

Value = Any
"""An output socket, or a constant."""


def add_node(tree: bpy.types.NodeTree, kind: str, *inputs: Value, **properties: Any) -> bpy.types.Node:
    """Add a ShaderNode<kind>, with its first inputs linked or set. None leaves an input as it is."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in properties.items():
        setattr(node, name, value)
    for socket, value in zip(node.inputs, inputs, strict=False):
        feed(socket, value)
    return node


def feed(socket: bpy.types.NodeSocket, value: Value) -> None:
    if isinstance(value, bpy.types.NodeSocket):
        socket.id_data.links.new(value, socket)
    elif value is not None:
        socket.default_value = value


def calculate(tree: bpy.types.NodeTree, operation: str, *inputs: Value, clamp: bool = False) -> Value:
    return add_node(tree, "Math", *inputs, operation=operation, use_clamp=clamp).outputs[0]


def calculate_vector(tree: bpy.types.NodeTree, operation: str, *inputs: Value) -> Value:
    outputs = add_node(tree, "VectorMath", *inputs, operation=operation).outputs
    return outputs["Value" if operation == "DOT_PRODUCT" else "Vector"]


def attribute(tree: bpy.types.NodeTree, name: str) -> Value:
    return add_node(tree, "Attribute", attribute_name=name).outputs["Vector"]


def empty_tree(owner: bpy.types.Material | bpy.types.World) -> bpy.types.NodeTree:
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return owner.node_tree


def set_surface(material: bpy.types.Material, shader: Value) -> None:
    """Make a shader the material's only output: no volume, no displacement, and never a light."""
    tree = material.node_tree
    for output in [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL"]:
        tree.nodes.remove(output)
    add_node(tree, "OutputMaterial", shader).is_active_output = True
    material.cycles.emission_sampling = "NONE"
    material.cycles.use_bump_map_correction = False
