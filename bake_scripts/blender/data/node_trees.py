"""Building shader and geometry node trees in few words."""

from typing import Any

import bpy

Value = Any
"""An output socket, or a constant."""
LAYOUT_ROWS, LAYOUT_STEP = 3, 280


def add_node(tree: bpy.types.NodeTree, kind: str, *inputs: Value, **properties: Any) -> bpy.types.Node:
    """Add a node, with its inputs linked or set: the first few in order, or one dict by name or index.

    `kind` may leave out the tree's own prefix, ShaderNode or GeometryNode. None leaves an input as it is.
    """
    node = tree.nodes.new(kind if "Node" in kind else tree.bl_idname.removesuffix("Tree") + kind)
    for name, value in properties.items():
        setattr(node, name, value)
    for key, value in inputs[0].items() if inputs and isinstance(inputs[0], dict) else enumerate(inputs):
        feed(node.inputs[key], value)
    return node


def spread_out(tree: bpy.types.NodeTree) -> None:
    """Lay the nodes out in columns, in the order that they were added, for an artist who opens the tree."""
    for index, node in enumerate(tree.nodes):
        node.location = index // LAYOUT_ROWS * LAYOUT_STEP, index % LAYOUT_ROWS * -LAYOUT_STEP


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


class GeometryTree:
    """A new modifier node group."""

    def __init__(self, name: str) -> None:
        self.tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            self.tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def add(self, kind: str, *inputs: Value, **properties: Any) -> bpy.types.NodeOutputs:
        return add_node(self.tree, kind, *inputs, **properties).outputs

    def read(self, name: str, data_type: str) -> Any:
        return self.add("InputNamedAttribute", {"Name": name}, data_type=data_type)["Attribute"]

    def store(self, geometry: Any, name: str, value: Any, data_type: str, domain: str, **more: Any) -> Any:
        inputs = {"Geometry": geometry, "Name": name, "Value": value, **more}
        return self.add("StoreNamedAttribute", inputs, data_type=data_type, domain=domain)[0]

    def finish(self, geometry: Any) -> bpy.types.NodeTree:
        self.add("NodeGroupOutput", {0: geometry})
        spread_out(self.tree)
        return self.tree
