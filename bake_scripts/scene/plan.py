"""What a bake will do: which maps it makes, from which triangles, among which occluders."""

from dataclasses import dataclass, field

import bpy

from ..maps.encoding import Encoding
from ..maps.mesh import Part
from ..maps.vectors import Floats
from ..report import BakedObject


@dataclass(frozen=True, eq=False)
class Occluder:
    name: str
    mesh: bpy.types.Mesh
    """A private copy of the rendered geometry, whose slots hold the materials that a render uses."""
    matrices: Floats
    """(placements, 4, 4) float64, from object to world space."""


@dataclass(frozen=True, eq=False)
class Receiver:
    part: Part
    """Its UVs are shifted so that the map's tile is 0-1. It has tangents if the map is in tangent space."""
    mesh: bpy.types.Mesh
    """The private copy that `part` was read from, with its materials and the bake's UV layer."""
    baked: BakedObject
    shift: Floats | float = 0.0
    """How far `part` was moved from its place in the scene, to be clear of the others in its map."""
    highs: tuple[Part, ...] = ()
    """The high-poly meshes that it is baked from, if any."""
    cage: Floats | None = None
    """(vertices, 3) in its own space, where the rays to `highs` start."""


@dataclass(frozen=True, eq=False)
class MapPlan:
    name: str
    """Safe as a file name, and unique but for the tiles of one UDIM set."""
    receivers: list[Receiver]
    encoding: Encoding
    uv_layer: str
    """Empty for a vertex target, which has one plan per object."""
    tile: int | None = None
    """The UDIM number, if the map is one tile of a set."""


@dataclass(frozen=True, eq=False)
class Shoot:
    """Maps that see the same occluders, and so share one stage."""

    occluders: list[Occluder]
    """Includes the receivers' own geometry."""
    maps: list[MapPlan]


@dataclass(frozen=True, eq=False)
class Plan:
    shoots: list[Shoot]
    new_uvs: dict[str, Floats] = field(default_factory=dict)
    """The generated layer, (face corners, 2), by the key that `BakedObject.new_uvs` names."""
    notes: list[str] = field(default_factory=list)
    """Decisions that the user should hear of, such as an added UV layer."""
    warnings: list[str] = field(default_factory=list)
