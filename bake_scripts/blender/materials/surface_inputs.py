"""Any material as the inputs of a single Principled BSDF."""

import bpy
import numpy as np

from ..data.node_trees import Value, add_node, calculate_vector
from ..data.scratch import Scratch
from .node_search import output_node, source_of, surface_nodes
from .opacity_and_normals import (
    GLASS,
    TRANSMISSION,
    extract_normal_offset,
    extract_opacity,
    may_be_cut_out,
    may_bend_normals,
)
from .shader_readings import ShaderQuantity, constant, input_value, read_quantity

COLOR, ALPHA, METALLIC, ROUGHNESS = "Base Color", "Alpha", "Metallic", "Roughness"
EMISSION, NORMAL = "Emission Color", "Normal"
_GLOWING = ("EMISSION", "BACKGROUND")
_SHINY = ("BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC")
_NO_SURFACE = ("MIX_SHADER", "ADD_SHADER", "GROUP", "GROUP_INPUT", "REROUTE", "BSDF_TRANSPARENT", "HOLDOUT")

Factors = list[bpy.types.NodeSocket | float]


def even_value(material: bpy.types.Material, name: str) -> Value | None:
    """An input's value, (3,), if the nodes show that it is the same everywhere."""
    if name in (ALPHA, NORMAL):
        return None if (may_be_cut_out if name == ALPHA else may_bend_normals)(material) else np.ones(3)
    output = output_node(material)
    surface = output and source_of(output.inputs["Surface"])
    if surface and surface.type != "SHADER":
        return None
    shaders = [node for node in surface_nodes(material) if _is_surface(node)]
    values = [_product(factors) for node in shaders if (factors := _factors(node, name))]
    distinct = {None if each is None else tuple(each) for each in values} or {(0.0,) * 3}
    return np.array(*distinct) if len(distinct) == 1 and None not in distinct else None


def extract_input(material: bpy.types.Material, name: str, scratch: Scratch) -> tuple[Value, Value]:
    """Add nodes to a private copy that give an input, and how much of the surface has a say in it."""
    if name == ALPHA:
        return extract_opacity(material, scratch), 1.0

    def of_shader(shader: bpy.types.Node) -> Value | None:
        tree, factors = shader.id_data, _factors(shader, name)
        values = [constant(tree, each) if isinstance(each, float) else input_value(each) for each in factors]
        return calculate_vector(tree, "MULTIPLY", *values) if len(values) > 1 else next(iter(values), None)

    def say(shader: bpy.types.Node) -> Value | None:
        return constant(shader.id_data, 1.0) if _factors(shader, name) else None

    # Added shaders add their light, but average their finish.
    of_sum = "MAXIMUM" if name in (COLOR, EMISSION) else "ADD"
    total = read_quantity(material, ShaderQuantity("value", of_shader, 0.0, "ADD"), scratch)
    weight = read_quantity(material, ShaderQuantity("weight", say, 0.0, of_sum), scratch)
    return calculate_vector(material.node_tree, "DIVIDE", total, weight), weight


def extract_normal_map(material: bpy.types.Material, layer: str, scratch: Scratch) -> Value:
    """Add nodes to a private copy that give the color of a normal map on a UV layer."""
    tree = material.node_tree
    smooth = add_node(tree, "NewGeometry").outputs["Normal"]
    normal = calculate_vector(tree, "ADD", smooth, extract_normal_offset(material, scratch))
    colors = (1, 0.5, 0.5, 1), (0.5, 1, 0.5, 1)
    axes = [add_node(tree, "NormalMap", {"Color": color}, uv_map=layer).outputs[0] for color in colors]
    along = [calculate_vector(tree, "DOT_PRODUCT", normal, axis) for axis in (*axes, smooth)]
    direction = calculate_vector(tree, "NORMALIZE", add_node(tree, "CombineXYZ", *along).outputs[0])
    return calculate_vector(tree, "MULTIPLY_ADD", direction, (0.5,) * 3, (0.5,) * 3)


def _is_surface(node: bpy.types.Node) -> bool:
    return bool(node.outputs) and node.outputs[0].type == "SHADER" and node.type not in _NO_SURFACE


def _factors(shader: bpy.types.Node, name: str) -> Factors:
    """What one shader's value for an input is the product of; empty if it has no say."""
    inputs = shader.inputs
    if not _is_surface(shader):
        return []
    if shader.type == "BSDF_PRINCIPLED":
        return [inputs[name], inputs["Emission Strength"]] if name == EMISSION else [inputs[name]]
    if shader.type in _GLOWING:
        glowing: dict[str, Factors] = {EMISSION: [inputs["Color"], inputs["Strength"]], COLOR: [0.0]}
        return glowing.get(name, [])
    is_smooth = "Roughness" in inputs and shader.type not in ("BSDF_DIFFUSE", "SUBSURFACE_SCATTERING")
    return [
        {
            COLOR: inputs.get("Color") or inputs.get(COLOR) or 0.8,
            METALLIC: float(shader.type in _SHINY),
            ROUGHNESS: inputs["Roughness"] if is_smooth else 1.0,
            EMISSION: 0.0,
            TRANSMISSION: float(shader.type in GLASS),
        }[name]
    ]


def _product(factors: Factors) -> Value | None:
    fixed = [each for each in factors if isinstance(each, float) or not each.is_linked]
    values = [np.resize(np.array(getattr(each, "default_value", each), float), 3) for each in fixed]
    product = np.prod([np.ones(3), *values], axis=0)
    return product if len(fixed) == len(factors) or not product.any() else None
