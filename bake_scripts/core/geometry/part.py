"""Meshes as plain arrays."""

from dataclasses import dataclass

from ..common.vectors import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Part:
    """The triangles of one object that go into one map, in the object's own space."""

    name: str
    matrix: Floats
    """(4, 4) float64, from object to world space."""
    positions: Floats
    """(vertices, 3)"""
    vertices: Ints
    """(triangles, 3), indices into `positions`."""
    corners: Ints
    """(triangles, 3), Blender's face-corner index of each triangle corner."""
    normals: Floats
    """(triangles, 3, 3), the shading normal at each corner."""
    uvs: Floats | None = None
    """(triangles, 3, 2); the map covers 0-1. None for a vertex target."""
    tangents: Floats | None = None
    """(triangles, 3, 4), MikkTSpace tangent and bitangent sign; only where tangent space is needed."""
    turned: Bools | None = None
    """(triangles,), those that take the mirror image of what their back sees."""
