"""What a bake will do: which maps it makes, from which triangles, among which occluders."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...blender.data.arrays import read_material_slots, read_triangles
from ...blender.occluders.occluder import OccluderSet
from ...core.common.vectors import Bools, Floats
from ...core.geometry.part import Part
from ...core.maps.encoding import Encoding
from ..report import BakedObject
from ..settings import MapSettings, ObjectSettings


@dataclass(frozen=True, eq=False)
class Receiver:
    part: Part
    """Its UVs are shifted so that the map's tile is 0-1. It has tangents if the map is in tangent space."""
    mesh: bpy.types.Mesh
    """The private copy that `part` was read from, with its materials and the bake's UV layer."""
    baked: BakedObject
    settings: ObjectSettings
    shift: Floats | float = 0.0
    """How far `part` was moved from its place in the scene, to be clear of the others in its map."""
    highs: tuple[Part, ...] = ()
    """The high-poly meshes that it is baked from, if any."""
    cage: Floats | None = None
    """(vertices, 3) in its own space, where the rays to `highs` start."""

    def triangles_with(self, test: Callable[[bpy.types.Material | None], bool]) -> Bools:
        """Which of the part's triangles have a material that passes a test."""
        slots = np.zeros(len(self.mesh.loops), np.int32)
        slots[read_triangles(self.mesh)[1]] = read_material_slots(self.mesh)[:, None]
        return np.array([*map(test, self.mesh.materials or [None])], bool)[slots[self.part.corners[:, 0]]]


@dataclass(frozen=True, eq=False)
class MapPlan:
    name: str
    """Safe as a file name, and unique but for the tiles of one UDIM set."""
    receivers: list[Receiver]
    settings: MapSettings
    encoding: Encoding
    uv_layer: str
    """Empty for a vertex target, which has one plan per object."""
    tile: int | None = None
    """The UDIM number, if the map is one tile of a set."""


@dataclass(frozen=True, eq=False)
class OccluderGroup:
    """Maps that see the same occluders, and so share one Cycles scene."""

    occluders: OccluderSet
    """Includes the receivers' own geometry."""
    maps: list[MapPlan]
    outlines: Collection[bpy.types.Material] = ()
    """The materials of toon outlines, which are left out of the occluders."""

    @property
    def receivers(self) -> list[Receiver]:
        return [receiver for plan in self.maps for receiver in plan.receivers]


@dataclass(frozen=True, eq=False)
class Plan:
    occluder_groups: list[OccluderGroup]
    new_uvs: dict[str, Floats] = field(default_factory=dict)
    """The generated layer, (face corners, 2), by the key that `BakedObject.new_uvs` names."""
    notes: list[str] = field(default_factory=list)
    """Decisions that the user should hear of, such as an added UV layer."""
    warnings: list[str] = field(default_factory=list)
