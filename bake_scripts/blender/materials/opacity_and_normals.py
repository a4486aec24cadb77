"""Reducing a material to one thing about it: how much it blocks, or how it bends the normal."""

import bpy

from ..data.node_trees import Value, add_node, calculate_vector, feed
from ..data.scratch import Scratch
from .node_search import feeder, output_node, source_of, surface_nodes
from .shader_readings import ShaderQuantity, constant, input_value, is_fed, read_quantity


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
    return read_quantity(material, ShaderQuantity("opacity", _opacity, 1.0, "MINIMUM"), scratch)


def extract_normal_offset(material: bpy.types.Material, scratch: Scratch) -> Value:
    """Add nodes to a private copy of a material that give what it adds to the world-space normal."""
    tree = material.node_tree
    normal_offset = read_quantity(material, ShaderQuantity("normal", _normal_offset, 0.0, "ADD"), scratch)
    if displacement := _displacement(material):
        bump = add_node(tree, "Bump")
        for name, source in (("Height", "Height"), ("Distance", "Scale")):
            feed(bump.inputs[name], input_value(displacement.inputs[source]))
        normal_offset = calculate_vector(tree, "ADD", normal_offset, _less_the_smooth_normal(bump.outputs[0]))
    return normal_offset


def _opacity(shader: bpy.types.Node) -> Value | None:
    if shader.type == "BSDF_TRANSPARENT":
        return constant(shader.id_data, 0.0)
    return input_value(shader.inputs["Alpha"]) if shader.type == "BSDF_PRINCIPLED" else None


def _normal_offset(shader: bpy.types.Node) -> Value | None:
    normal = source_of(shader.inputs["Normal"]) if "Normal" in shader.inputs else None
    if normal and not is_fed(normal):
        return None
    return normal and _less_the_smooth_normal(normal)


def _less_the_smooth_normal(normal: bpy.types.NodeSocket) -> Value:
    tree = normal.id_data
    smooth = add_node(tree, "NewGeometry").outputs["Normal"]
    return calculate_vector(tree, "SUBTRACT", calculate_vector(tree, "NORMALIZE", normal), smooth)


def _displacement(material: bpy.types.Material | None) -> bpy.types.Node | None:
    return feeder(output_node(material), "Displacement", "DISPLACEMENT")


def _is_one(socket: bpy.types.NodeSocket) -> bool:
    return not socket.is_linked and socket.default_value == 1
