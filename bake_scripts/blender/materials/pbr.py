"""The part of a Blender material that an engine's standard material can show."""

from dataclasses import dataclass, field

import bpy
import numpy as np

from ...core.common.vectors import Floats
from .node_search import (
    ImageTexture,
    find_texture,
    principled,
    reads_uvs,
    sole_principled,
    surface_nodes,
    upstream,
)
from .surface_inputs import ALPHA, COLOR, EMISSION, METALLIC, NORMAL, ROUGHNESS

DEFAULT_CUTOFF = 0.5
_FOLLOWED = {"TEX_IMAGE", "UVMAP", "TEX_COORD", "MAPPING", "REROUTE", "SEPARATE_COLOR", "NORMAL_MAP"}
_FOLLOWED |= {"VERTEX_COLOR", "RGB", "VALUE"}
_THRESHOLDS = ("LESS_THAN", "GREATER_THAN", "ROUND")
INPUTS = NORMAL, COLOR, ALPHA, METALLIC, ROUGHNESS, EMISSION


@dataclass(frozen=True, eq=False)
class PbrInput:
    """A value, times a texture if there is one."""

    factor: Floats
    """(3,), linear; a number is repeated."""
    texture: ImageTexture | None = None

    @property
    def value(self) -> float:
        return float(self.factor[0])


def _constant(value: object) -> PbrInput:
    return PbrInput(np.resize(np.array(value, float), 3))


@dataclass(frozen=True, eq=False)
class PbrMaterial:
    color: PbrInput = _constant(0.8)
    alpha: PbrInput = _constant(1)
    metallic: PbrInput = _constant(0)
    roughness: PbrInput = _constant(0.5)
    emission: PbrInput = _constant(0)
    normal: PbrInput = _constant(1)
    """A tangent-space normal map, and its strength."""
    occlusion: PbrInput = _constant(1)
    """The artist's own occlusion texture, and its strength."""
    cutoff: float | None = None
    """The alpha below which the surface is cut away; None if alpha blends."""
    vertex_tint: bool = False
    tint_attribute: str = ""
    """Empty for the mesh's render colors."""
    double_sided: bool = False
    approximated: list[str] = field(default_factory=list)
    """The names of the inputs whose nodes do more than an engine's material can."""

    @property
    def blended(self) -> bool:
        return self.cutoff is None and bool(self.alpha.texture or self.alpha.value < 1)

    @property
    def inputs(self) -> dict[str, PbrInput]:
        """By the names of the Principled BSDF's sockets."""
        values = self.normal, self.color, self.alpha, self.metallic, self.roughness, self.emission
        return dict(zip(INPUTS, values, strict=True))

    @property
    def textures(self) -> list[ImageTexture]:
        """The normal map comes first, and the occlusion is not among them."""
        return [each.texture for each in self.inputs.values() if each.texture]


def read_pbr(material: bpy.types.Material | None) -> PbrMaterial:
    if material is None:
        return PbrMaterial()
    double_sided = not material.use_backface_culling
    node = principled(material)
    if node is None:
        return _simple_pbr(material, double_sided)
    sockets = node.inputs
    alpha, emission = _read_input(sockets["Alpha"]), _read_input(sockets["Emission Color"])
    tints = [each for each in _nodes_behind(sockets[COLOR]) if each.type == "VERTEX_COLOR"]
    return PbrMaterial(
        color=_read_input(sockets["Base Color"]),
        alpha=alpha,
        metallic=_read_input(sockets["Metallic"]),
        roughness=_read_input(sockets["Roughness"]),
        emission=PbrInput(emission.factor * sockets["Emission Strength"].default_value, emission.texture),
        normal=_read_normal(sockets["Normal"]),
        occlusion=_read_occlusion(material),
        cutoff=_read_cutoff(sockets["Alpha"]),
        vertex_tint=bool(tints),
        tint_attribute=tints[0].layer_name if tints else "",
        double_sided=double_sided,
        approximated=[
            name for name in INPUTS if node != sole_principled(material) or not is_exact(node, name)
        ],
    )


def _simple_pbr(material: bpy.types.Material, double_sided: bool) -> PbrMaterial:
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
    return PbrMaterial(
        color=color,
        metallic=_constant(material.metallic),
        roughness=_constant(material.roughness),
        double_sided=double_sided,
        occlusion=_read_occlusion(material),
        approximated=list(INPUTS) if nodes else [],
    )


def _nodes_behind(socket: bpy.types.NodeSocket) -> list[bpy.types.Node]:
    return list(dict.fromkeys(source.node for source in upstream(socket)))


def _operands(node: bpy.types.Node) -> list[bpy.types.NodeSocket]:
    """The two values that a Math or Mix node combines."""
    return [each for each in node.inputs if each.enabled][-2:]


def _multiplies(node: bpy.types.Node) -> bool:
    if node.type == "MIX":
        share, tint = node.inputs[0], _operands(node)[1]
        is_product = not share.is_linked and (share.default_value == 1 or not tint.is_linked)
        return node.data_type == "RGBA" and node.blend_type == "MULTIPLY" and is_product
    return node.type == "MATH" and node.operation == "MULTIPLY"


def _is_followed(node: bpy.types.Node) -> bool:
    if node.type == "MATH" and node.operation in _THRESHOLDS:
        return True
    if node.type == "MATH" and node.operation == "SUBTRACT":  # glTF's cutouts are 1 - (alpha < cutoff)
        return _read_cutoff(node.inputs[1]) is not None
    if node.type == "NORMAL_MAP":
        return node.space == "TANGENT"
    return node.type in _FOLLOWED or _multiplies(node)


def is_exact(shader: bpy.types.Node, name: str) -> bool:
    """Whether an input of the one shader is a value times at most one texture, as engines read those."""
    sockets = shader.inputs
    sources, nodes = list(upstream(sockets[name])), _nodes_behind(sockets[name])
    kinds = [node.type for node in nodes]
    if name == EMISSION and sockets["Emission Strength"].is_linked:
        return False
    if name == NORMAL and shader.id_data.get_output_node("CYCLES").inputs["Displacement"].is_linked:
        return False
    if any(node.mute or not _is_followed(node) or not _suits(node, name) for node in nodes):
        return False
    if "VERTEX_COLOR" in kinds and not any(
        each.type == "VERTEX_COLOR" for each in _nodes_behind(sockets[COLOR])
    ):
        return False
    # A color takes all of an image's channels, and UVs are no value in themselves.
    reads_alpha = any(each.name == "Alpha" for each in sources)
    return (
        kinds.count("TEX_IMAGE") <= 1
        and not (reads_alpha and name in (COLOR, EMISSION, NORMAL))
        and ("TEX_IMAGE" in kinds or not {"UVMAP", "TEX_COORD", "MAPPING", "SEPARATE_COLOR"} & set(kinds))
        and (name != NORMAL or not nodes or kinds.count("NORMAL_MAP") == 1)
        and (name != ALPHA or _keeps_the_opaque(nodes))
    )


def _suits(node: bpy.types.Node, name: str) -> bool:
    """Whether engines can do what a followed node does to this input."""
    if node.type == "TEX_IMAGE":
        return reads_uvs(node)
    if node.type == "NORMAL_MAP":
        is_plain = not node.inputs["Strength"].is_linked and getattr(node, "convention", "") != "DIRECTX"
        return name == NORMAL and is_plain
    if node.type == "SEPARATE_COLOR":
        return node.mode == "RGB" and name not in (COLOR, EMISSION, NORMAL)
    if node.type == "VERTEX_COLOR":
        return name in (COLOR, ALPHA)
    if node.type == "MATH":
        return name == ALPHA or (node.operation == "MULTIPLY" and name not in (COLOR, EMISSION, NORMAL))
    return node.type != "MIX" or name != NORMAL


def _keeps_the_opaque(nodes: list[bpy.types.Node]) -> bool:
    """False for a threshold that cuts away the high values."""
    return sum(node.type == "MATH" and node.operation in ("LESS_THAN", "SUBTRACT") for node in nodes) % 2 == 0


def _read_input(socket: bpy.types.NodeSocket) -> PbrInput:
    nodes, texture = _nodes_behind(socket), find_texture(socket)
    if nodes and all(map(_is_followed, nodes)):
        return PbrInput(np.prod([_factor(node) for node in nodes], axis=0), texture)
    return PbrInput(np.ones(3), texture) if texture else _constant(socket.default_value)


def _factor(node: bpy.types.Node) -> Floats:
    """What a followed node's own values multiply the result by."""
    if node.type in ("RGB", "VALUE"):
        return _constant(node.outputs[0].default_value).factor
    if not _multiplies(node):
        return np.ones(3)
    first, second = (
        _constant(1 if each.is_linked else each.default_value).factor for each in _operands(node)
    )
    share = node.inputs[0].default_value if node.type == "MIX" else 1
    return first * (1 - share + share * second)


def _read_normal(socket: bpy.types.NodeSocket) -> PbrInput:
    for node in _nodes_behind(socket):
        if node.type == "NORMAL_MAP" and node.space == "TANGENT":
            strength = _constant(node.inputs["Strength"].default_value)
            return PbrInput(strength.factor, find_texture(node.inputs["Color"]))
    return _constant(1)


def _read_occlusion(material: bpy.types.Material) -> PbrInput:
    """Blender has no such input, so its glTF add-on keeps one in a node group that does nothing."""
    for node in material.node_tree.nodes if material.node_tree else ():
        is_holder = node.type == "GROUP" and node.node_tree and node.node_tree.name.startswith("glTF")
        if is_holder and "Occlusion" in node.inputs:
            mixes = [each for each in _nodes_behind(node.inputs["Occlusion"]) if each.type == "MIX"]
            strength = _constant(mixes[0].inputs[0].default_value if mixes else 1)
            return PbrInput(strength.factor, find_texture(node.inputs["Occlusion"]))
    return _constant(1)


def _read_cutoff(socket: bpy.types.NodeSocket) -> float | None:
    for node in _nodes_behind(socket):
        if node.type == "MATH" and node.operation in _THRESHOLDS:
            free = [each for each in _operands(node) if not each.is_linked]
            return free[0].default_value if free and node.operation != "ROUND" else DEFAULT_CUTOFF
    return None
