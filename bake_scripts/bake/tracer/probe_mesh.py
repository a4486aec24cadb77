"""Probes as a mesh: each is a tiny triangle, unseen by rays, that bakes into one pixel."""

import bpy
import numpy as np

from ...blender.data.arrays import new_mesh, write_uvs, write_vectors
from ...core.common.threads import in_chunks
from ...core.common.vectors import Floats, Ints, dot, length, perpendiculars, transform_points
from ...core.geometry.probes import Probes
from .cycles_scene import CANVAS_UVS

NORMALS = "dirao normal"

TEXEL_TRIANGLE = np.array([(-0.5, -0.5), (1.4, -0.5), (-0.5, 1.4)])
"""About a texel's centre. It holds nearly all of the texel, and the centre of no other."""

# As shares of a probe's largest coordinate, which sets the rounding error there.
LIFT = 8e-6
SMALLEST_FOOTPRINT = 3e-5
FACE_LIFT = 1e-6


class ProbeMesh:
    def __init__(self, probes: Probes, to_scene: Floats, size: float) -> None:
        """`to_scene` and `size` are those of the occluders' scene."""
        count = len(probes.positions)
        self._normals = probes.normals
        self._corners = np.concatenate(
            in_chunks(lambda chunk: _corners(probes[chunk], to_scene, size), count, 8)
        )

    def build(self, chosen: Ints, slots: Ints | None) -> tuple[bpy.types.Mesh, Ints, Ints]:
        """A mesh of the chosen probes, with any material `slots`, and the x and y of each one's pixel."""
        corners = self._corners.take(chosen, axis=0).reshape(-1, 3)
        mesh = new_mesh(corners, np.arange(len(corners)))
        x, y = _pixels(len(chosen))
        centres = np.stack([x, y], axis=1).astype(np.float32) + 0.5
        write_uvs(
            mesh,
            CANVAS_UVS,
            (centres[:, None] + np.float32(TEXEL_TRIANGLE)) / np.float32([x.max() + 1, y.max() + 1]),
        )
        write_vectors(mesh, NORMALS, "FACE", self._normals.take(chosen, axis=0))
        if slots is not None:
            mesh.attributes.new("material_index", "INT", "FACE").data.foreach_set(
                "value", slots.astype(np.int32)
            )
        return mesh, x, y


def _corners(probes: Probes, to_scene: Floats, size: float) -> Floats:
    """(n, 3, 3), each probe's triangle: parallel to its face, and just clear of it and any duplicate."""
    scale, up = to_scene[0, 0], probes.face_normals
    centres = transform_points(probes.positions, to_scene)
    magnitude = np.maximum(length(centres), size / 16)
    centres += up * (LIFT * magnitude + FACE_LIFT * scale * probes.face_sizes)[:, None]

    smallest = SMALLEST_FOOTPRINT * magnitude
    sides = perpendiculars(up) * smallest[:, None, None]
    if probes.footprints is not None:
        footprints = probes.footprints * scale
        area = dot(np.cross(footprints[:, 0], footprints[:, 1]), up)
        footprints[:, 0] *= np.sign(area)[:, None]
        wide = np.abs(area) > smallest * np.maximum(*length(footprints).T)
        sides[wide] = footprints[wide]
    return (centres[:, None] + TEXEL_TRIANGLE @ sides).astype(np.float32)


def _pixels(count: int) -> tuple[Ints, Ints]:
    """Along a Z-curve, as Cycles' blue noise runs, in squares of 8 that fill a roughly square image."""
    tile, within = np.divmod(np.arange(count), 64)
    row, column = np.divmod(tile, int(np.sqrt(tile[-1])) + 1)
    x, y = (
        np.sum([(np.arange(64) >> (2 * bit + axis) & 1) << bit for bit in range(3)], axis=0)
        for axis in (0, 1)
    )
    return column * 8 + x[within], row * 8 + y[within]
