"""Putting textures into a Principled BSDF, in the one way that every exporter understands."""

import math
from typing import NamedTuple

import bpy
import numpy as np

from ...blender.data.node_trees import add_node, calculate, empty_tree, feed, set_surface
from ...blender.materials.node_search import sole_principled, surface_nodes
from ...blender.materials.surface_inputs import ALPHA, COLOR, EMISSION, NORMAL
from ...core.common.safe_files import safe_name
from ...core.common.vectors import Floats
from ...core.images.srgb import to_srgb
from ..textures.pixels import image_from, png, stack

EVEN = 1 / 512
"""A texture that varies by less is a plain value."""
MOST_SOFT_ALPHA = 0.25
"""A cutout has at most this share of its visible texels half clear."""
_SHINING = ("BSDF_PRINCIPLED", "BSDF_GLOSSY", "BSDF_GLASS", "BSDF_METALLIC")
_STEMS = {COLOR: "color", EMISSION: "emission"}


class TexturePlace(NamedTuple):
    layer: str
    matrix: Floats = np.eye(4)


def plain_copy(material: bpy.types.Material) -> bpy.types.Material:
    """A copy whose surface is one Principled BSDF: its own if it is already, and otherwise a new one."""
    copy = material.copy()
    if shader := sole_principled(copy):
        set_surface(copy, shader.outputs[0])
    else:
        tree = copy.node_tree or empty_tree(copy)
        shines = any(node.type in _SHINING for node in surface_nodes(copy))
        set_surface(copy, add_node(tree, "BsdfPrincipled", {"Specular IOR Level": 0.5 * shines}).outputs[0])
    return copy


def wire(material: bpy.types.Material, stem: str, inputs: dict[str, Floats], place: TexturePlace) -> None:
    """Set inputs of a `plain_copy` from linear pixels, (height, width, 3), or from values, (3,)."""
    tree, shader = material.node_tree, sole_principled(material)
    assert shader
    sockets = shader.inputs
    images = {name: each for name, each in inputs.items() if each.ndim == 3 and not _is_even(name, each)}
    for name, values in inputs.items():
        for link in sockets[name].links:
            tree.links.remove(link)
        if name == EMISSION:
            for link in sockets["Emission Strength"].links:
                tree.links.remove(link)
            sockets["Emission Strength"].default_value = strength = max(float(values.max()), 1.0)
            values = values / strength
        if name in images:
            images[name] = values
        elif name != NORMAL:
            value = values.reshape(-1, 3)[0]
            sockets[name].default_value = (*value, 1) if sockets[name].type == "RGBA" else float(value[0])

    nodes = {}
    for name, pixels in images.items():
        if name == ALPHA and COLOR in images:
            continue
        alpha = images[ALPHA][..., :1] if name == COLOR and ALPHA in images else 1.0
        content = png(stack(to_srgb(pixels) if name in _STEMS else pixels, alpha)).content
        image = image_from(content, f"{safe_name(stem)}_{_STEMS.get(name, name.lower())}.png")
        image.colorspace_settings.name = "sRGB" if name in _STEMS else "Non-Color"
        nodes[name] = add_node(tree, "TexImage", _coordinates(tree, place), image=image)
    for name, pixels in images.items():
        value = nodes[name].outputs["Color"] if name in nodes else nodes[COLOR].outputs["Alpha"]
        if name == NORMAL:
            value = add_node(tree, "NormalMap", {"Color": value}, uv_map=place.layer).outputs[0]
        elif name == ALPHA and _is_cutout(pixels[..., 0]):
            value = calculate(tree, "ROUND", value)
        feed(sockets[name], value)


def turn_and_scale(matrix: Floats) -> tuple[float, tuple[float, float, float]]:
    """As a Mapping node has them. The turn is in radians."""
    (a, b), (c, d) = matrix[:2, :2].tolist()
    turn = math.atan2(c, a)
    return turn, (math.hypot(a, c), d * math.cos(turn) - b * math.sin(turn), 1.0)


def _is_even(name: str, pixels: Floats) -> bool:
    usual = np.array([0.5, 0.5, 1]) if name == NORMAL else pixels[0, 0]
    return bool(np.abs(pixels - usual).max() < EVEN)


def _is_cutout(alpha: Floats) -> bool:
    visible = alpha > 0.05
    return bool(np.count_nonzero(visible & (alpha < 0.95)) <= MOST_SOFT_ALPHA * np.count_nonzero(visible))


def _coordinates(tree: bpy.types.NodeTree, place: TexturePlace) -> bpy.types.NodeSocket:
    uvs = add_node(tree, "UVMap", uv_map=place.layer).outputs[0]
    if np.allclose(place.matrix, np.eye(4)):
        return uvs
    turn, scale = turn_and_scale(place.matrix)
    return add_node(tree, "Mapping", uvs, place.matrix[:3, 3], (0, 0, turn), scale).outputs[0]
