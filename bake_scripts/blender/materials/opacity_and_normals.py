"""Reducing a material to one thing about it: how much it blocks, or how it bends the normal."""

import bpy

from ..data.image_files import is_missing
from ..data.node_trees import Value, add_node, calculate, calculate_vector, feed
from ..data.scratch import Scratch
from .node_search import feeder, output_node, source_of, surface_nodes, upstream
from .shader_readings import (
    CAMERA_RAY,
    SHADOW_RAY,
    ShaderQuantity,
    constant,
    input_value,
    is_fed,
    read_quantity,
    switching_ray,
)

GLASS, TRANSMISSION = ("BSDF_GLASS", "BSDF_REFRACTION"), "Transmission Weight"


def is_only_a_volume(material: bpy.types.Material | None) -> bool:
    """Fog and the like: a render shows no surface."""
    output = output_node(material)
    return bool(output and output.inputs["Volume"].is_linked and not output.inputs["Surface"].is_linked)


def may_be_cut_out(material: bpy.types.Material | None) -> bool:
    return any(
        (node.type == "BSDF_TRANSPARENT" and not _is_hidden_from_the_camera(node))
        or (node.type == "BSDF_PRINCIPLED" and not _is(1, node.inputs["Alpha"]))
        for node in surface_nodes(material)
    )


def may_transmit(material: bpy.types.Material | None) -> bool:
    return any(
        node.type in GLASS or (node.type == "BSDF_PRINCIPLED" and not _is(0, node.inputs[TRANSMISSION]))
        for node in surface_nodes(material)
    )


def may_bend_normals(material: bpy.types.Material | None) -> bool:
    """Not by an image that is missing, which Cycles would read as magenta."""
    shaders = (node for node in surface_nodes(material) if node.outputs and node.outputs[0].type == "SHADER")
    sockets = [node.inputs["Normal"] for node in shaders if "Normal" in node.inputs]
    sockets += [displacement.inputs["Height"]] if (displacement := _displacement(material)) else []
    nodes = [source.node for socket in sockets for source in upstream(socket)]
    return bool(nodes) and not any(is_missing(node.image) for node in nodes if node.type == "TEX_IMAGE")


def extract_blocking(material: bpy.types.Material, scratch: Scratch) -> Value:
    """Add nodes to a private copy of a material that give the share of the sky that it keeps out.

    An unlit surface blocks as the camera sees it, and one that lets shadow rays pass does not.
    """
    quantity = ShaderQuantity("blocking", _blocking, 1.0, "MINIMUM", (CAMERA_RAY, SHADOW_RAY))
    return read_quantity(material, quantity, scratch)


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


def _blocking(shader: bpy.types.Node) -> Value | None:
    tree, opacity = shader.id_data, _opacity(shader)
    if shader.type != "BSDF_PRINCIPLED":
        return constant(tree, 0.0) if shader.type in GLASS else opacity
    dielectric = calculate(tree, "SUBTRACT", 1.0, input_value(shader.inputs["Metallic"]), clamp=True)
    passing = calculate(tree, "MULTIPLY", input_value(shader.inputs[TRANSMISSION]), dielectric, clamp=True)
    return calculate(tree, "MULTIPLY", opacity, calculate(tree, "SUBTRACT", 1.0, passing))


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


def _is(value: float, socket: bpy.types.NodeSocket) -> bool:
    return not socket.is_linked and socket.default_value == value


def _is_hidden_from_the_camera(shader: bpy.types.Node) -> bool:
    """As the transparency is that keeps an unlit surface from lighting others."""
    links = shader.outputs[0].links
    return all(
        switching_ray(each.to_node) == CAMERA_RAY and each.to_socket == each.to_node.inputs[1]
        for each in links
    )
