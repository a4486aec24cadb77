"""Whether some inputs of a material repeat like a texture, so that one tile of them is enough."""

from collections.abc import Collection
from typing import NamedTuple

import bpy
import numpy as np

from ...blender.materials.node_search import output_node, reads_uvs, sole_principled, texture_of, upstream
from ...blender.materials.surface_inputs import EMISSION, NORMAL
from ...core.common.vectors import Floats

MOST_PIXELS = 4096
_OF_THE_PLACE = {"NEW_GEOMETRY", "ATTRIBUTE", "VERTEX_COLOR", "OBJECT_INFO", "AMBIENT_OCCLUSION", "BEVEL"}
_OF_THE_PLACE |= {"TANGENT", "WIREFRAME", "SCRIPT", "CAMERA", "PARTICLE_INFO", "VECT_TRANSFORM"}
_UV_CARRIERS = ("TEX_IMAGE", "MAPPING", "REROUTE")


class Tile(NamedTuple):
    layer: str
    """Empty for the render layer."""
    matrix: Floats
    """(4, 4), from the layer's UVs to the tile's."""
    size: tuple[int, int]


def sources_of(material: bpy.types.Material, names: Collection[str]) -> list[bpy.types.NodeSocket]:
    """Every output that some of its inputs may depend on."""
    output, shader = output_node(material), sole_principled(material)
    assert output
    sockets = [shader.inputs[name] for name in names] if shader else [output.inputs["Surface"]]
    sockets += [shader.inputs["Emission Strength"]] if shader and EMISSION in names else []
    sockets += [output.inputs["Displacement"]] * (NORMAL in names)
    return [source for socket in sockets for source in upstream(socket)]


def images_of(sources: list[bpy.types.NodeSocket]) -> list[bpy.types.Node]:
    return list(dict.fromkeys(s.node for s in sources if s.node.type == "TEX_IMAGE" and s.node.image))


def find_tile(sources: list[bpy.types.NodeSocket]) -> Tile | None:
    """None unless they hold only images on one UV layer, each of which repeats evenly within some tile."""
    if any(_depends_on_the_place(source) for source in sources):
        return None
    textures = [texture_of(node) for node in images_of(sources)]
    if len({each.uv_layer for each in textures}) > 1:
        return None
    if not textures:
        return Tile("", np.eye(4), (4, 4))
    for matrix in (*(each.matrix for each in textures), np.eye(4)):
        repeats = np.array([each.matrix[:2, :2] @ np.linalg.pinv(matrix[:2, :2]) for each in textures])
        if abs(np.linalg.det(matrix[:2, :2])) > 1e-9 and np.allclose(repeats, repeats.round(), atol=1e-4):
            needed = np.abs(repeats) * np.array([each.image.size for each in textures])[..., None]
            width, height = needed.max(axis=(0, 1)).round().clip(4, MOST_PIXELS).astype(int).tolist()
            return Tile(textures[0].uv_layer, matrix, (width, height))
    return None


def _depends_on_the_place(source: bpy.types.NodeSocket) -> bool:
    node = source.node
    if node.type == "TEX_IMAGE":
        repeats = node.extension == "REPEAT" and not (node.image and node.image.source == "TILED")
        return not (repeats and reads_uvs(node))
    if node.type in ("TEX_COORD", "UVMAP", "MAPPING"):
        return source.name not in ("UV", "Vector") or any(
            link.to_node.type not in _UV_CARRIERS for link in source.links
        )
    if node.type == "NORMAL_MAP":
        return node.space != "TANGENT"
    return node.type.startswith("TEX_") or node.type in _OF_THE_PLACE
