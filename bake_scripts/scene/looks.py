"""The part of a Blender material that an engine's standard material can show."""

from dataclasses import dataclass, field

import bpy
import numpy as np

from ..maps.vectors import Floats
from .materials import Texture, find_texture, principled, surface_nodes, upstream

DEFAULT_CUTOFF = 0.5
_FOLLOWED = {"TEX_IMAGE", "UVMAP", "TEX_COORD", "MAPPING", "REROUTE", "SEPARATE_COLOR", "NORMAL_MAP"}
_FOLLOWED |= {"VERTEX_COLOR", "RGB", "VALUE"}
_THRESHOLDS = ("LESS_THAN", "GREATER_THAN", "ROUND")


@dataclass(frozen=True, eq=False)
class Input:
    """A value, times a texture if there is one."""

    factor: Floats
    """(3,), linear; a number is repeated."""
    texture: Texture | None = None

    @property
    def value(self) -> float:
        return float(self.factor[0])


def _constant(value: object) -> Input:
    return Input(np.resize(np.array(value, float), 3))


@dataclass(frozen=True, eq=False)
class Look:
    color: Input = _constant(0.8)
    alpha: Input = _constant(1)
    metallic: Input = _constant(0)
    roughness: Input = _constant(0.5)
    emission: Input = _constant(0)
    normal: Input = _constant(1)
    """A tangent-space normal map, and its strength."""
    cutoff: float | None = None
    """The alpha below which the surface is cut away; None if alpha blends."""
    vertex_tint: bool = False
    double_sided: bool = False
    approximated: list[str] = field(default_factory=list)
    """The names of the inputs whose nodes do more than an engine's material can."""

    @property
    def blended(self) -> bool:
        return self.cutoff is None and bool(self.alpha.texture or self.alpha.value < 1)

    @property
    def textures(self) -> list[Texture]:
        """The normal map comes first."""
        inputs = self.normal, self.color, self.alpha, self.metallic, self.roughness, self.emission
        return [each.texture for each in inputs if each.texture]


def read_look(material: bpy.types.Material | None) -> Look:
    if material is None:
        return Look()
    double_sided = not material.use_backface_culling
    node = principled(material)
    if node is None:
        return _simple_look(material, double_sided)
    sockets = node.inputs
    alpha, emission = _read_input(sockets["Alpha"]), _read_input(sockets["Emission Color"])
    names = "Base Color", "Alpha", "Metallic", "Roughness", "Emission Color", "Normal"
    return Look(
        color=_read_input(sockets["Base Color"]),
        alpha=alpha,
        metallic=_read_input(sockets["Metallic"]),
        roughness=_read_input(sockets["Roughness"]),
        emission=Input(emission.factor * sockets["Emission Strength"].default_value, emission.texture),
        normal=_read_normal(sockets["Normal"]),
        cutoff=_read_cutoff(sockets["Alpha"]),
        vertex_tint=any(each.type == "VERTEX_COLOR" for each in _nodes_behind(sockets["Base Color"])),
        double_sided=double_sided,
        approximated=[name for name in names if not all(map(_is_followed, _nodes_behind(sockets[name])))],
    )


def _simple_look(material: bpy.types.Material, double_sided: bool) -> Look:
    """For a material with no Principled BSDF: the colour of its first shader, or that of the viewport."""
    nodes = surface_nodes(material)
    shader = next(
        (
            node
            for node in nodes
            if node.type[:4] in ("BSDF", "EMIS")
            and node.type != "BSDF_TRANSPARENT"
            and "Color" in node.inputs
        ),
        None,
    )
    color = _read_input(shader.inputs["Color"]) if shader else _constant(material.diffuse_color[:3])
    return Look(
        color=color,
        metallic=_constant(material.metallic),
        roughness=_constant(material.roughness),
        double_sided=double_sided,
        approximated=["Surface"] if nodes else [],
    )


def _nodes_behind(socket: bpy.types.NodeSocket) -> list[bpy.types.Node]:
    return list(dict.fromkeys(source.node for source in upstream(socket)))


def _free_operands(node: bpy.types.Node) -> list[bpy.types.NodeSocket]:
    """The two values that a Math or Mix node combines, less those that are linked."""
    return [each for each in [each for each in node.inputs if each.enabled][-2:] if not each.is_linked]


def _multiplies(node: bpy.types.Node) -> bool:
    if node.type == "MIX":
        return node.data_type == "RGBA" and node.blend_type == "MULTIPLY"
    return node.type == "MATH" and node.operation == "MULTIPLY"


def _is_followed(node: bpy.types.Node) -> bool:
    if node.type == "MATH" and node.operation in _THRESHOLDS:
        return True
    if node.type == "MATH" and node.operation == "SUBTRACT":  # glTF's cutouts are 1 - (alpha < cutoff)
        return _read_cutoff(node.inputs[1]) is not None
    if node.type == "NORMAL_MAP":
        return node.space == "TANGENT"
    return node.type in _FOLLOWED or _multiplies(node)


def _read_input(socket: bpy.types.NodeSocket) -> Input:
    nodes, texture = _nodes_behind(socket), find_texture(socket)
    if not nodes or not (texture or all(map(_is_followed, nodes))):
        return _constant(socket.default_value)
    factor = np.ones(3)
    for node in nodes:
        constants = (
            node.outputs if node.type in ("RGB", "VALUE") else _free_operands(node) * _multiplies(node)
        )
        for constant in constants if all(map(_is_followed, nodes)) else ():
            factor *= _constant(constant.default_value).factor
    return Input(factor, texture)


def _read_normal(socket: bpy.types.NodeSocket) -> Input:
    for node in _nodes_behind(socket):
        if node.type == "NORMAL_MAP" and node.space == "TANGENT":
            strength = _constant(node.inputs["Strength"].default_value)
            return Input(strength.factor, find_texture(node.inputs["Color"]))
    return _constant(1)


def _read_cutoff(socket: bpy.types.NodeSocket) -> float | None:
    for node in _nodes_behind(socket):
        if node.type == "MATH" and node.operation in _THRESHOLDS:
            free = _free_operands(node) if node.operation != "ROUND" else []
            return free[0].default_value if free else DEFAULT_CUTOFF
    return None
