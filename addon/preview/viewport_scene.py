"""A view layer's meshes on the GPU, kept in step with the artist's changes."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...bake_scripts.bake.results.storing import is_stale
from ...bake_scripts.blender.data.arrays import read
from ...bake_scripts.blender.data.baked_meshes import as_mesh, has_faces_of
from ...bake_scripts.blender.data.scratch import Scratch
from ...bake_scripts.blender.data.stored_maps import SOURCE, StoredMap
from ...bake_scripts.preview.drawing.materials import TileCache
from ...bake_scripts.preview.drawing.shapes import Model, Shape, maps_of

SHOWN_MODES = ("OBJECT", "EDIT")
"""In the others the artist needs to see their paint or their brush strokes."""


@dataclass(eq=False)
class CachedMesh:
    """What one evaluated mesh looks like."""

    shape: Shape
    covered: Shape | None = None
    """What Blender draws, if `shape` is a baked mesh with other faces."""
    uses: set[int] = field(default_factory=set)
    """The session_uid of everything whose change makes it out of date."""


@dataclass(frozen=True, eq=False)
class ViewportModel:
    model: Model
    covered: Model | None
    shown: bool
    editing: bool
    key: tuple[str, str | None]
    """The owner's key in bpy.data.objects."""


class ViewportScene:
    """It keeps no reference to Blender's data, so deleting and undoing are safe."""

    def __init__(self) -> None:
        self.models: list[ViewportModel] = []
        self.version = 0
        """Goes up whenever anything in the scene has changed."""
        self._entries: dict[Hashable, CachedMesh] = {}
        self._models_by_key: dict[Hashable, ViewportModel] = {}
        self._tiles: TileCache = {}
        self._changed: set[int] = set()
        self.outdated = True

    def note(self, depsgraph: Depsgraph) -> None:
        """Remember what an update has touched. The work waits for the next redraw."""
        for update in depsgraph.updates:
            block = update.id.original
            if not isinstance(block, Object) or update.is_updated_geometry:
                self._changed.add(block.session_uid)
        self.outdated = True

    def sync(self, depsgraph: Depsgraph) -> None:
        self._tiles = {key: tile for key, tile in self._tiles.items() if key[0] not in self._changed}
        self._entries = {key: each for key, each in self._entries.items() if not each.uses & self._changed}
        self._changed.clear()
        self.outdated = False
        placements: dict[tuple[Object, CachedMesh], list[object]] = {}
        found: dict[Hashable, CachedMesh | None] = {}
        kept: dict[Hashable, CachedMesh] = {}
        for instance in depsgraph.object_instances:
            source = instance.object
            if source.type != "MESH" or not instance.show_self:
                continue
            owner = (instance.parent if instance.is_instance else source).original
            user = (owner, source.original, source.data.as_pointer())
            if user not in found:
                found[user] = self._entry(source, owner, instance.is_instance, kept)
            if entry := found[user]:
                placements.setdefault((owner, entry), []).append(instance.matrix_world.copy())
        self._entries = kept
        self._place(placements)

    def _entry(
        self,
        source: Object,
        owner: Object,
        instanced: bool,
        kept: dict[Hashable, CachedMesh],
    ) -> CachedMesh | None:
        if SOURCE in owner:  # a hidden copy from 1.0, which is drawn through its object
            return None
        maps = maps_of(source.original, owner, instanced)
        materials = [slot.material and slot.material.original for slot in source.material_slots]
        blocks = [*materials, *(block for each in maps for block in (each.image, each.baked_mesh))]
        key = (
            source.data.as_pointer(),
            tuple(block and block.session_uid for block in blocks),
            tuple((each.record, each.slots) for each in maps),
        )
        entry = kept.get(key) or self._entries.get(key) or self._read(source, materials, maps)
        if entry:
            entry.uses.update(block.session_uid for block in (owner, source.original, *blocks) if block)
            kept[key] = entry
        return entry

    def _read(
        self, source: Object, materials: list[bpy.types.Material], maps: list[StoredMap]
    ) -> CachedMesh | None:
        mesh = source.to_mesh()
        try:
            if not mesh or not mesh.polygons:
                return None
            editing = source.original.mode == "EDIT"
            shape = Shape(mesh, materials, maps, self._tiles, _unhidden(mesh) if editing else slice(None))
            baked = maps[0].baked_mesh if maps and not editing else None
            if not baked or has_faces_of(baked, mesh) or is_stale(source.original):
                return CachedMesh(shape, uses=shape.uses)
        finally:
            source.to_mesh_clear()
        # The map is for the render's faces, as when a subdivision has fewer levels in the viewport.
        with Scratch() as scratch:
            rendered = Shape(scratch.add(as_mesh(baked)), materials, maps, self._tiles)
        return CachedMesh(rendered, shape, shape.uses)

    def _place(self, placements: dict[tuple[Object, CachedMesh], list[object]]) -> None:
        by_key: dict[Hashable, ViewportModel] = {}
        for (owner, entry), found in placements.items():
            matrices = np.array(found, np.float64)
            shown = owner.mode in SHOWN_MODES and owner.display_type in ("SOLID", "TEXTURED")
            key = (owner.name_full, entry, shown, owner.hide_render)
            placed = self._models_by_key.get(key)
            if not placed or not np.array_equal(placed.model.matrices, matrices):
                model = Model(owner.name_full, entry.shape, matrices)
                covered = Model(owner.name_full, entry.covered, matrices) if entry.covered else None
                name = (owner.name, owner.library.filepath if owner.library else None)
                placed = ViewportModel(model, covered, shown, owner.mode == "EDIT", name)
            by_key[key] = placed
        self.version += 1
        self._models_by_key, self.models = by_key, list(by_key.values())


def _unhidden(mesh: bpy.types.Mesh) -> np.ndarray:
    faces = read(mesh.loop_triangle_polygons, "value", dtype=np.int32)
    return ~read(mesh.polygons, "hide", dtype=bool)[faces]
