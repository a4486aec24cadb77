"""The occluders, set up in a private scene with materials that only block or pass rays."""

from collections.abc import Sequence
from functools import cached_property

import bpy
import numpy as np

from ..maps.thin_parts import LooseParts
from ..maps.vectors import Floats, Ints, transform_points
from ..scene.arrays import new_mesh, read_positions, read_triangles, write_positions
from ..scene.plan import Occluder
from ..scene.scratch import Scratch
from .cutouts import Trimmer
from .nodes import Value, add_node, empty_tree, set_surface
from .readings import extract_opacity, is_only_a_volume, may_be_cut_out
from .skies import Skies
from .studio import Studio

MAX_MERGED_COPIES = 500_000
"""The triangles that repeats of one mesh may add before instancing it is the cheaper way."""


class Stage:
    """Opaque occluders become one mesh, because Cycles pays for every object at every bake.

    The stage's space is the world's, moved and scaled where single precision needs it.
    """

    def __init__(
        self, studio: Studio, skies: Skies, occluders: Sequence[Occluder], cutouts: bool, scratch: Scratch
    ) -> None:
        self._skies, self._scratch, self._cutouts = skies, scratch, cutouts
        self._opaque = self._plain_material(1.0)
        self._materials: dict[bpy.types.Material | None, bpy.types.Material] = {}
        self._placed: list[tuple[bpy.types.Object, Floats]] = []
        self.to_stage = np.eye(4)
        self.size = 1.0
        """The diagonal of what is in focus, in the stage's units."""

        positions: list[Floats] = [np.empty((0, 3))]
        triangles: list[Ints] = [np.empty((0, 3), np.int32)]
        count, trimmer = 0, Trimmer(occluder.mesh for occluder in occluders if cutouts)
        for occluder in occluders:
            materials = [self._material_for(material) for material in occluder.mesh.materials]
            vertices = read_triangles(occluder.mesh)[0]
            repeats = (len(occluder.matrices) - 1) * len(vertices)
            if set(materials) <= {self._opaque} and repeats <= MAX_MERGED_COPIES:
                placed = _copies(read_positions(occluder.mesh), vertices, occluder.matrices)
                positions.append(placed[0])
                triangles.append(placed[1] + count)
                count += len(placed[0])
            else:
                mesh = scratch.add(trimmer.copy(occluder.mesh))
                for slot, material in enumerate(materials):
                    mesh.materials[slot] = material
                mesh.materials.append(self._opaque)
                self._placed += [(studio.place(mesh, matrix), matrix) for matrix in occluder.matrices]

        self._positions, self._triangles = np.concatenate(positions), np.concatenate(triangles)
        self._merged = scratch.add(new_mesh(self._positions, self._triangles))
        self._merged.materials.append(self._opaque)
        studio.place(self._merged)

    @cached_property
    def loose_parts(self) -> LooseParts:
        return LooseParts(self._positions, self._triangles)

    def focus(self, bounds: Floats) -> None:
        """Give the most precision to a box, (2, 3), in world space."""
        centre, size = bounds.mean(axis=0), float(np.linalg.norm(bounds[1] - bounds[0])) or 1.0
        # An ordinary scene stays where it is, for the materials that depend on position.
        scale = 1.0 if 1e-2 < size < 1e4 else 2.0 ** -round(np.log2(size))
        self.size = size * scale
        to_stage = np.diag([scale, scale, scale, 1.0])
        if np.linalg.norm(centre) > size:
            to_stage[:3, 3] = -centre * scale
        if np.array_equal(to_stage, self.to_stage):
            return
        self.to_stage = to_stage
        write_positions(self._merged, transform_points(self._positions, to_stage))
        for obj, matrix in self._placed:
            obj.matrix_world = (to_stage @ matrix).T.tolist()

    def _material_for(self, material: bpy.types.Material | None) -> bpy.types.Material:
        if material not in self._materials:
            if is_only_a_volume(material):
                self._materials[material] = self._plain_material(0.0)
            elif material and self._cutouts and may_be_cut_out(material):
                copy = self._materials[material] = self._scratch.add(material.copy())
                self._make_occluder(copy, extract_opacity(copy, self._scratch))
            else:
                self._materials[material] = self._opaque
        return self._materials[material]

    def _plain_material(self, opacity: float) -> bpy.types.Material:
        material = self._scratch.add(bpy.data.materials.new("dirao"))
        empty_tree(material)
        self._make_occluder(material, opacity)
        return material

    def _make_occluder(self, material: bpy.types.Material, opacity: Value) -> None:
        shader = add_node(material.node_tree, "Group", opacity, node_tree=self._skies.occluder)
        set_surface(material, shader.outputs[0])


def _copies(positions: Floats, triangles: Ints, matrices: Floats) -> tuple[Floats, Ints]:
    """A mesh at each of its placements, in world space; mirrored ones keep their outside."""
    placed = positions @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
    mirrored = np.linalg.det(matrices)[:, None, None] < 0
    offsets = np.arange(len(matrices))[:, None, None] * len(positions)
    return placed.reshape(-1, 3), (np.where(mirrored, triangles[:, ::-1], triangles) + offsets).reshape(-1, 3)
