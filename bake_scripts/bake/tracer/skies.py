"""The direction-coloured skies, and what a ray sees when it hits an occluder instead."""

from typing import NamedTuple

import bpy
import numpy as np

from ...blender.data.node_trees import Value, add_node, calculate, calculate_vector, empty_tree
from ...blender.data.scratch import Scratch
from ...core.common.vectors import Bools, Floats, dot, length
from ...core.geometry.probes import Probes
from ...core.sampling.occlusion import OPEN_MOMENT

POSITIVE, NEGATIVE = 1, -1


class RayLimit(NamedTuple):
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

    def show(self, sign: int, ray_limit: RayLimit) -> None:
        """Switch to one sky. The distance is in the occluder scene's units."""
        tree = empty_tree(self.world)
        sky = _sky(tree, add_node(tree, "TexCoord").outputs["Generated"], sign)
        add_node(tree, "OutputWorld", add_node(tree, "Background", sky, 1.0).outputs[0])

        tree = self.occluder
        tree.nodes.clear()
        geometry = add_node(tree, "NewGeometry")
        color = (BLOCKED_RED * (sign == NEGATIVE), 0.0, 0.0, 1.0)
        if ray_limit.distance is not None:
            sky = _sky(tree, geometry.outputs["Incoming"], -sign)
            color = add_node(tree, "MixRGB", _visibility(tree, ray_limit), color, sky).outputs[0]
        opacity = add_node(tree, "NodeGroupInput").outputs[0]
        if self._ignore_backfaces:
            opacity = calculate(tree, "SUBTRACT", opacity, geometry.outputs["Backfacing"], clamp=True)
        clear, lit = add_node(tree, "BsdfTransparent"), add_node(tree, "Emission", color, 1.0)
        shader = add_node(tree, "MixShader", opacity, clear.outputs[0], lit.outputs[0])
        add_node(tree, "NodeGroupOutput", shader.outputs[0])


def _sky(tree: bpy.types.NodeTree, direction: Value, sign: int) -> Value:
    return calculate_vector(tree, "MULTIPLY_ADD", direction, (sign / 2,) * 3, (0.5,) * 3)


def _visibility(tree: bpy.types.NodeTree, ray_limit: RayLimit) -> Value:
    travelled = add_node(tree, "LightPath").outputs["Ray Length"]
    if ray_limit.falloff == "none":
        return calculate(tree, "GREATER_THAN", travelled, ray_limit.distance)
    curve = {"linear": "LINEAR", "smooth": "SMOOTHSTEP"}[ray_limit.falloff]
    return add_node(tree, "MapRange", travelled, 0.0, ray_limit.distance, interpolation_type=curve).outputs[0]


BLOCKED_RED = 1024.0
"""What a blocked ray adds to the red of the negative sky: so much that even one ray shows."""


def partly_blocked(negative: Floats) -> Bools:
    """Which probes need the positive sky too. The negative, (n, 3), shows the rest to be open or buried."""
    return (negative[:, 0] > 1) & negative[:, 1:].any(axis=1)


def occlusion_from_skies(positive: Floats, negative: Floats, probes: Probes) -> Floats:
    """Composite the two sky bakes, each (n, 3).

    Cycles drops the rays that point below the face. Counting the blocked ones tells how many were left,
    so a smooth-shaded convex surface comes out exactly open.
    """
    total = positive + negative
    unblocked = total[:, 1:2]
    counted = unblocked + (total[:, :1] - unblocked) / BLOCKED_RED
    share = np.divide(1, counted, out=np.zeros_like(counted), where=counted > 1e-6)
    ao = (unblocked * share).clip(0, 1)

    cosine = dot(probes.normals, probes.face_normals)[:, None].clip(-1, 1)
    tilt = np.arccos(cosine)
    above_face = (1 + cosine) / 2
    open_moment = OPEN_MOMENT / np.pi * ((np.pi - tilt) * probes.normals + np.sin(tilt) * probes.face_normals)
    residual = (2 * positive - unblocked) * above_face * share - ao * open_moment

    # No sky gives a longer residual than this. It removes the sampling noise where nothing is blocked.
    longest = 1.25 * np.minimum(ao, 1 - ao)
    residual *= np.minimum(1, longest / np.maximum(length(residual)[:, None], 1e-12))
    return np.c_[residual, ao].astype(np.float32)
