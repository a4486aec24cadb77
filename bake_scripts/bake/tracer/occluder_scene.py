"""The occluders, set up in a private scene with materials that only block or pass rays."""

from functools import cache
from itertools import zip_longest

import bpy
import numpy as np

from ...blender.data.arrays import new_mesh, write_positions
from ...blender.data.custom_properties import resemble
from ...blender.data.node_trees import Value, add_node, empty_tree, set_surface
from ...blender.data.scratch import Scratch
from ...blender.materials.opacity_and_normals import extract_blocking, is_only_a_volume
from ...blender.occluders.cutouts import Trimmer
from ...blender.occluders.occluder import Occluder, OccluderSet
from ...core.common.vectors import Floats, transform_points
from .cycles_scene import CyclesScene
from .placements import Placements
from .skies import Skies


class OccluderScene:
    """Its space is the world's, moved and scaled where single precision needs it."""

    def __init__(self, cycles: CyclesScene, skies: Skies, occluders: OccluderSet, scratch: Scratch) -> None:
        self._skies, self._scratch, self._occluders = skies, scratch, occluders
        self._opaque = self._plain_material(1.0)
        self._placed: list[Placements] = []
        self.to_scene = np.eye(4)
        self.size = 1.0
        """The diagonal of the box that is in focus, in this scene's units."""

        merged = occluders.merged
        trimmer = Trimmer(occluder.mesh for occluder in merged.separate if occluders.cutouts)
        material_for = cache(self._material_for)
        for occluder in merged.separate:
            mesh = scratch.add(trimmer.copy(occluder.mesh))
            for slot, material in enumerate(occluder.mesh.materials):
                mesh.materials[slot] = material_for(material)
            mesh.materials.append(self._opaque)
            for original, matrices in _by_object(occluder, occluders.all_solid).items():
                self._placed.append(Placements(cycles, mesh, np.array(matrices), scratch))
                if original:
                    resemble(self._placed[-1].obj, original)
        self._merged = scratch.add(new_mesh(merged.positions, merged.triangles))
        self._merged.materials.append(self._opaque)
        cycles.place(self._merged)

    def focus(self, bounds: Floats) -> None:
        """Give the most precision to a box, (2, 3), in world space."""
        centre, size = bounds.mean(axis=0), float(np.linalg.norm(bounds[1] - bounds[0])) or 1.0
        # An ordinary scene stays where it is, for the materials that depend on position.
        scale = 1.0 if 1e-2 < size < 1e4 else 2.0 ** -round(np.log2(size))
        self.size = size * scale
        to_scene = np.diag([scale, scale, scale, 1.0])
        if np.linalg.norm(centre) > size:
            to_scene[:3, 3] = -centre * scale
        if np.array_equal(to_scene, self.to_scene):
            return
        self.to_scene = to_scene
        write_positions(self._merged, transform_points(self._occluders.merged.positions, to_scene))
        for placements in self._placed:
            placements.move(to_scene)

    def _material_for(self, material: bpy.types.Material) -> bpy.types.Material:
        if self._occluders.is_opaque(material):
            return self._opaque
        if is_only_a_volume(material):
            return self._plain_material(0.0)
        copy = self._scratch.add(material.copy())
        self._make_occluder(copy, extract_blocking(copy, self._scratch))
        return copy

    def _plain_material(self, opacity: float) -> bpy.types.Material:
        material = self._scratch.add(bpy.data.materials.new("dirao"))
        empty_tree(material)
        self._make_occluder(material, opacity)
        return material

    def _make_occluder(self, material: bpy.types.Material, opacity: Value) -> None:
        shader = add_node(material.node_tree, "Group", opacity, node_tree=self._skies.occluder)
        set_surface(material, shader.outputs[0])


def _by_object(occluder: Occluder, alike: bool) -> dict[bpy.types.Object | None, list[Floats]]:
    """Its matrices. A material that lets light through may do so by a property of each object."""
    matrices: dict[bpy.types.Object | None, list[Floats]] = {}
    for obj, matrix in zip_longest(() if alike else occluder.objects, occluder.matrices):
        matrices.setdefault(obj, []).append(matrix)
    return matrices
