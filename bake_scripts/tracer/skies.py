"""The direction-coloured skies, and what a ray sees when it hits an occluder instead."""

from typing import NamedTuple

import bpy

from ..maps.probes import BLOCKED_RED
from ..scene.scratch import Scratch
from .nodes import Value, add_node, calculate, calculate_vector, empty_tree, feed

POSITIVE, NEGATIVE = 1, -1


class Reach(NamedTuple):
    """How far occluders count."""

    distance: float | None = None
    falloff: str = "none"


class Skies:
    """A world whose colour is (1 + d) / 2 or (1 - d) / 2 in direction d, and a shader for occluders.

    Within reach an occluder is black under the positive sky and red under the negative, which counts the
    blocked rays. Out of reach it emits the sky: letting the ray through would find the next layer instead.
    """

    def __init__(self, scratch: Scratch, ignore_backfaces: bool) -> None:
        self.world = scratch.add(bpy.data.worlds.new("dirao"))
        self.world.cycles.sampling_method = "NONE"  # only then do both skies get the very same rays
        self.occluder = scratch.add(bpy.data.node_groups.new("dirao occluder", "ShaderNodeTree"))
        """A node group from an opacity to a shader."""
        self.occluder.interface.new_socket("Opacity", in_out="INPUT", socket_type="NodeSocketFloat")
        self.occluder.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
        self._ignore_backfaces = ignore_backfaces

    def show(self, sign: int, reach: Reach) -> None:
        """Switch to one sky. The distance is in the stage's units."""
        tree = empty_tree(self.world)
        sky = _sky(tree, add_node(tree, "TexCoord").outputs["Generated"], sign)
        add_node(tree, "OutputWorld", add_node(tree, "Background", sky, 1.0).outputs[0])

        tree = self.occluder
        tree.nodes.clear()
        geometry = add_node(tree, "NewGeometry")
        color = (BLOCKED_RED * (sign == NEGATIVE), 0.0, 0.0, 1.0)
        if reach.distance is not None:
            sky = _sky(tree, geometry.outputs["Incoming"], -sign)
            color = add_node(tree, "MixRGB", _visibility(tree, reach), color, sky).outputs[0]
        opacity = tree.nodes.new("NodeGroupInput").outputs[0]
        if self._ignore_backfaces:
            opacity = calculate(tree, "SUBTRACT", opacity, geometry.outputs["Backfacing"], clamp=True)
        clear, lit = add_node(tree, "BsdfTransparent"), add_node(tree, "Emission", color, 1.0)
        shader = add_node(tree, "MixShader", opacity, clear.outputs[0], lit.outputs[0])
        feed(tree.nodes.new("NodeGroupOutput").inputs[0], shader.outputs[0])


def _sky(tree: bpy.types.NodeTree, direction: Value, sign: int) -> Value:
    return calculate_vector(tree, "MULTIPLY_ADD", direction, (sign / 2,) * 3, (0.5,) * 3)


def _visibility(tree: bpy.types.NodeTree, reach: Reach) -> Value:
    travelled = add_node(tree, "LightPath").outputs["Ray Length"]
    if reach.falloff == "none":
        return calculate(tree, "GREATER_THAN", travelled, reach.distance)
    curve = {"linear": "LINEAR", "smooth": "SMOOTHSTEP"}[reach.falloff]
    return add_node(tree, "MapRange", travelled, 0.0, reach.distance, interpolation_type=curve).outputs[0]
