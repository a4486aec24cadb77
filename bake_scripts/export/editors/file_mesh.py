"""Pairing the face corners of a mesh in a file with those that Blender made of them."""

from pathlib import Path

import numpy as np

from ...blender.data.arrays import read, read_corner_vertices, read_normals, read_positions, read_uvs
from ...core.common.vectors import Floats, Ints, dot, length, perpendiculars, unit
from ...core.geometry.corners import best_rotation, match_corners
from ..model.exported_model import ExportedObject

MOST_UNSOUND = 0.01
"""The share of a file's tangents that may be zero or along the normal."""


class CannotEdit(Exception):
    """Its text completes "the file cannot be edited, as"."""

    def note(self, source: Path) -> str:
        return (
            f'"{source.name}" cannot be edited in place, as {self}. It holds only what Blender keeps of it.'
        )


class FileMesh:
    """Arrays have a row for each of the file's face corners."""

    def __init__(self, item: ExportedObject, points: Floats, vertices: Ints, sides: Ints) -> None:
        """`points` are numbered as Blender numbers them, and `vertices` has one for each corner."""
        self.item, mesh = item, item.rest.mesh
        faces = read_corner_vertices(mesh), read(mesh.polygons, "loop_total", dtype=np.int32)
        pairing = match_corners((vertices, sides), faces) if len(points) == len(mesh.vertices) else None
        if pairing is None:
            raise CannotEdit(f'Blender reads "{item.name}" with other faces than it has')
        self._corners, self._in_file = pairing
        self._points = points
        self.is_imported = np.zeros(len(vertices), bool)
        """False where Blender dropped the face, for having no area or being there twice."""
        self.is_imported[self._in_file] = True

    def uvs(self, layer: str) -> Floats:
        return read_uvs(self.item.rest.mesh, layer)[self._corners]

    def colors(self, attribute: str) -> Floats:
        return read(self.item.rest.mesh.color_attributes[attribute].data, "color", 4)[self._corners]

    def from_triangles(self, values: np.ndarray) -> np.ndarray:
        """`values` has a row for each corner of the item's triangles, (triangles, 3, ...)."""
        by_corner = np.empty((len(self._in_file), *values.shape[2:]), values.dtype)
        by_corner[self.item.rest.triangles[1]] = values
        return by_corner[self._corners]

    def slots(self) -> Ints:
        """Indices into the item's variants."""
        return self.from_triangles(self.item.slots[:, None].repeat(3, axis=1))

    def new_channels(self, own_count: int) -> dict[int, Floats]:
        """The UVs of each channel that the file lacks, or holds something else in."""
        own = self.item.obj.data.uv_layers.keys()[:own_count]
        channels = enumerate(self.item.channels)
        return {number: self.uvs(layer) for number, layer in channels if own[number:][:1] != [layer]}

    def settle_tangents(
        self, normals: Floats | None, tangents: Floats | None
    ) -> tuple[Floats, Floats] | None:
        """Have the maps encoded for the file's tangents, which end in their sign.

        If they are missing or unsound, ours are used, and returned after the normals.
        """
        item = self.item
        turn = best_rotation(read_positions(item.obj.data), self._points)
        signs = np.float32([1, 1, 1, np.sign(np.linalg.det(turn))])
        new = None
        if normals is None or tangents is None or np.mean(~_are_sound(normals, tangents)) > MOST_UNSOUND:
            if normals is None:
                normals = self.from_triangles(read_normals(item.mesh).reshape(-1, 3, 3)) @ turn
            tangents = self.from_triangles(item.tangents) * signs
            tangents[:, :3] = tangents[:, :3] @ turn
            unsound = ~_are_sound(normals, tangents)
            tangents[unsound, :3] = perpendiculars(normals[unsound])[:, 0]
            tangents[length(tangents[:, :3]) < 0.5, :3] = 1, 0, 0
            new = normals, tangents
        in_blender = np.c_[unit(tangents[:, :3] @ turn.T), tangents[:, 3]] * signs
        item.tangents = in_blender[self._in_file][item.rest.triangles[1]].astype(np.float32)
        return new


def _are_sound(normals: Floats, tangents: Floats) -> np.ndarray:
    return (length(tangents[:, :3]) > 0.5) & (np.abs(dot(unit(normals), unit(tangents[:, :3]))) < 0.9)
