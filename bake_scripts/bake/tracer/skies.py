"""The direction-colored sky, what a ray sees when it hits an occluder instead, and reading the result."""

from typing import NamedTuple

import bpy
import numpy as np

from ...blender.data.node_trees import Value, add_node, calculate, calculate_vector, empty_tree
from ...blender.data.scratch import Scratch
from ...core.common.vectors import Floats, dot, dot_planes
from ...core.geometry.probes import Probes
from ...core.sampling.occlusion import OPEN_MOMENT, SkyReading

ROUNDING = 2e-4
"""What is lost from a color that also holds a count."""


class RayLimit(NamedTuple):
    """How far occluders count."""

    distance: float | None = None
    falloff: str = "none"


Color = tuple[float, ...]


class Palette(NamedTuple):
    """The color that each thing adds to a ray, so that one bake can measure several."""

    sky: float = 0
    """Times (1 + d) / 2, the positive sky, for the light that arrives from direction d."""
    light: Color = (0, 0, 0)
    """Times the same light, whatever its direction."""
    filtered: Color = (0, 0, 0)
    """Times the part of it that came through a surface."""
    backface: Color = (0, 0, 0)
    """Times the share of a ray that meets the back of a face, at any distance."""
    ray: Color = (0, 0, 0)
    """For every ray. Cycles drops those that point below the face, so they have to be counted."""
    counts: tuple[str, ...] = ("ray",)
    """The things that come in whole rays. Each adds 2 to its pixel, and so stays apart from the rest."""

    def for_samples(self, samples: int) -> "Palette":
        scaled = {name: tuple(2 * samples * each for each in getattr(self, name)) for name in self.counts}
        return self._replace(**scaled)  # type: ignore[arg-type]

    def unpack(self, colors: Floats, samples: int) -> Floats:
        """(6, n) from baked colors, (3, n): each channel less its count, then the counts as shares."""
        counts = np.floor(colors / 2 + 0.25)
        return np.concatenate([colors - 2 * counts, counts / samples])


RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)
SKY = Palette(sky=1, ray=GREEN)
SKY_AND_COUNTS = Palette(sky=1, light=RED, ray=GREEN, backface=BLUE, counts=("light", "ray", "backface"))
"""Both skies in one bake, since the negative is the light less the positive. Occluders must be solid."""
AMOUNTS = Palette(light=RED, filtered=GREEN, backface=BLUE, ray=GREEN)


class Skies:
    """The world, and a shader for occluders.

    Out of reach an occluder emits the sky: letting the ray through would find the next layer instead.
    """

    def __init__(self, scratch: Scratch, ignore_backfaces: bool) -> None:
        self.world = scratch.add(bpy.data.worlds.new("dirao"))
        self.world.cycles.sampling_method = "NONE"  # only then does each sample trace exactly one ray
        self.occluder = scratch.add(bpy.data.node_groups.new("dirao occluder", "ShaderNodeTree"))
        """A node group from an opacity to a shader."""
        self.occluder.interface.new_socket("Opacity", in_out="INPUT", socket_type="NodeSocketFloat")
        self.occluder.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
        self._ignore_backfaces = ignore_backfaces

    def show(self, palette: Palette, limit: RayLimit) -> None:
        """The distance is in the occluder scene's units."""
        tree = empty_tree(self.world)
        sky = _sky(tree, add_node(tree, "TexCoord").outputs["Generated"], 1, palette)
        add_node(tree, "OutputWorld", add_node(tree, "Background", sky, 1.0).outputs[0])

        tree = self.occluder
        tree.nodes.clear()
        geometry = add_node(tree, "NewGeometry").outputs
        color: Value = palette.ray
        if limit.distance is not None:
            sky = _sky(tree, geometry["Incoming"], -1, palette)
            color = add_node(tree, "MixRGB", _visibility(tree, limit), (*palette.ray, 1), sky).outputs[0]
        color = calculate_vector(tree, "MULTIPLY_ADD", geometry["Backfacing"], palette.backface, color)
        opacity = add_node(tree, "NodeGroupInput").outputs[0]
        if self._ignore_backfaces:
            opacity = calculate(tree, "SUBTRACT", opacity, geometry["Backfacing"], clamp=True)
        clear, lit = add_node(tree, "BsdfTransparent"), add_node(tree, "Emission", color, 1.0)
        shader = add_node(tree, "MixShader", opacity, clear.outputs[0], lit.outputs[0])
        add_node(tree, "NodeGroupOutput", shader.outputs[0])


def _sky(tree: bpy.types.NodeTree, direction: Value, sign: int, palette: Palette) -> Value:
    base = np.add(palette.light, palette.ray) + palette.sky / 2
    color = calculate_vector(tree, "MULTIPLY_ADD", direction, (sign * palette.sky / 2,) * 3, base.tolist())
    if not any(palette.filtered):
        return color
    filtered = calculate(tree, "GREATER_THAN", add_node(tree, "LightPath").outputs["Transparent Depth"], 0)
    return calculate_vector(tree, "MULTIPLY_ADD", filtered, palette.filtered, color)


def _visibility(tree: bpy.types.NodeTree, ray_limit: RayLimit) -> Value:
    travelled = add_node(tree, "LightPath").outputs["Ray Length"]
    if ray_limit.falloff == "none":
        return calculate(tree, "GREATER_THAN", travelled, ray_limit.distance)
    curve = {"linear": "LINEAR", "smooth": "SMOOTHSTEP"}[ray_limit.falloff]
    return add_node(tree, "MapRange", travelled, 0.0, ray_limit.distance, interpolation_type=curve).outputs[0]


def share_above_face(probes: Probes) -> Floats:
    """(n,), of the cosine-weighted rays about each shading normal."""
    return (1 + dot(probes.normals, probes.face_normals).clip(-1, 1)) / 2


def read_sky(
    positive: Floats, light: Floats, counted: Floats, backfaces: Floats, probes: Probes
) -> SkyReading:
    """From the positive sky, (3, n), and three shares of all rays. The negative sky is `light - positive`.

    Dividing by the rays that Cycles did not drop makes a smooth-shaded convex surface exactly open.
    """
    scale = np.divide(1, counted, out=np.zeros_like(counted), where=counted > 0)
    ao, above = (light * scale).clip(0, 1), share_above_face(probes)
    ao[ao > 1 - ROUNDING] = 1
    tilt = np.arccos(2 * above - 1)
    open_moment = (
        OPEN_MOMENT / np.pi * ((np.pi - tilt) * probes.normals.T + np.sin(tilt) * probes.face_normals.T)
    )
    residuals = (2 * positive - light) * above * scale - ao * open_moment
    # No sky gives a longer residual than this. It removes the sampling noise where nothing is blocked.
    longest = 1.25 * np.minimum(ao, 1 - ao)
    residuals *= np.minimum(1, longest / np.sqrt(dot_planes(residuals, residuals) + 1e-24))
    return SkyReading(residuals.astype(np.float32), ao, backfaces * scale > 0.5)
