"""Directions between world space and the space of a map, texel by texel."""

import numpy as np

from ..common.vectors import Floats, Ints, bitangent_planes, cross_planes, dot_planes, unit_planes
from ..uv.texel_map import TexelMap, corner_table, interpolate
from .encoding import Encoding


class MapSpace:
    """Directions are planes, (3, blocks, size * size), and change space as normals do.

    Tangent space is MikkTSpace's: the interpolated tangent and normal are used without normalising.
    """

    def __init__(self, texel_map: TexelMap, encoding: Encoding, tangents: Floats | None = None) -> None:
        """`tangents`, (triangles, 3, 4), stand in for the parts' own."""
        self._texel_map, self._encoding = texel_map, encoding
        parts = texel_map.triangles.parts
        linear = np.array([np.eye(3) if encoding.space == "world" else part.matrix[:3, :3] for part in parts])
        linear /= np.abs(linear).max(axis=(1, 2), keepdims=True).clip(np.finfo(float).tiny)
        self._from_world = linear.transpose(0, 2, 1).astype(np.float32)
        self._block_parts = texel_map.block_parts
        if encoding.space == "tangent":
            self._normals = corner_table(texel_map.triangles.local("normals"))
            tangents = texel_map.triangles.local("tangents") if tangents is None else tangents
            self._tangents, self._signs = corner_table(tangents[..., :3]), tangents[:, 0, 3].copy()

    def from_world(self, directions: Floats, chunk: slice) -> Floats:
        """Unit directions as the map stores them, before they become colours."""
        local = self._by_part(self._from_world, directions, chunk)
        if self._encoding.space == "tangent":
            tangent, bitangent, normal, sign = self._tangent_frames(chunk)
            duals = cross_planes(bitangent, normal), bitangent * sign, cross_planes(tangent, bitangent)
            local = np.stack([dot_planes(local, dual) * sign for dual in duals])
            local[2] += np.float32(1e-12)  # a face with no frame is left unbent
        return unit_planes(_apply(self._encoding.matrix, local))

    def to_world(self, stored: Floats, chunk: slice | Ints) -> Floats:
        """The inverse of `from_world`."""
        local = _apply(self._encoding.matrix.T, stored)
        if self._encoding.space == "tangent":
            tangent, bitangent, normal, _ = self._tangent_frames(chunk)
            local = tangent * local[0] + bitangent * local[1] + normal * local[2]
        return unit_planes(self._by_part(np.linalg.pinv(self._from_world), local, chunk))

    def _by_part(self, matrices: Floats, directions: Floats, chunk: slice | Ints) -> Floats:
        parts = self._block_parts[chunk]
        if parts[0] == parts[-1]:
            return _apply(matrices[parts[0]], directions)
        columns = matrices[parts].transpose(2, 1, 0)[..., None]
        return columns[0] * directions[0] + columns[1] * directions[1] + columns[2] * directions[2]

    def _tangent_frames(self, chunk: slice | Ints) -> tuple[Floats, Floats, Floats, Floats]:
        places = self._texel_map.locate(chunk)
        tangent, normal = interpolate(self._tangents, *places), interpolate(self._normals, *places)
        sign = self._signs.take(places[0])
        return tangent, bitangent_planes(normal, tangent, sign), normal, sign


def _apply(matrix: Floats, planes: Floats) -> Floats:
    """A (3, 3) matrix on planes. Most are mere changes of axes, so zeros are skipped."""
    result = np.zeros_like(planes)
    for row, column in zip(*np.nonzero(matrix), strict=True):
        result[row] += matrix[row, column] * planes[column]
    return result
