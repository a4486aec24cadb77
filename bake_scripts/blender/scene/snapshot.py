"""What a render shows, as private meshes. The viewport's geometry differs in many ways."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ...core.common.errors import DiraoError
from ...core.common.vectors import Floats
from ..data.arrays import read_positions
from ..data.scratch import Scratch
from ..data.triangle_limit import count_triangles, expected_triangles, require_few_triangles
from ..occluders import hair_and_points
from .render_graph import read_render_graph

_SURFACE_TYPES = ("CURVE", "SURFACE", "FONT", "META")


@dataclass(frozen=True, eq=False)
class Shown:
    """One mesh that an object puts into a render."""

    name: str
    """The object's name, or that of the object which it instances."""
    mesh: bpy.types.Mesh
    """A private copy, shared by linked duplicates, whose slots hold the materials that a render uses."""
    matrices: Floats
    """(placements, 4, 4) float64, from the mesh's space to world space."""
    instanced: bool
    source: bpy.types.Object
    """The object that has the mesh."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    matrix: Floats
    """(4, 4) float64, the object's own placement."""
    shown: list[Shown]
    blockers: list[Shown] = field(default_factory=list)
    """Its hair and points, if they were asked for. They occlude, but cannot take a map."""

    @property
    def occluding(self) -> list[Shown]:
        return self.shown + self.blockers


def rendered_objects(view_layer: bpy.types.ViewLayer | None = None) -> list[bpy.types.Object]:
    """The objects that a render of the view layer includes, by name."""

    def walk(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.Object]:
        if not layer.collection.hide_render:
            yield from () if layer.exclude else layer.collection.objects
            for child in layer.children:
                yield from walk(child)

    objects = {
        obj for obj in walk((view_layer or bpy.context.view_layer).layer_collection) if _is_rendered(obj)
    }
    return sorted(objects, key=lambda obj: obj.name_full)


def _is_rendered(obj: bpy.types.Object) -> bool:
    return not obj.hide_render and (obj.visible_camera or obj.visible_diffuse or obj.visible_shadow)


def may_have_faces(obj: bpy.types.Object) -> bool:
    """A quick guess that evaluates nothing."""
    if obj.type == "MESH":
        return bool(obj.data.polygons or obj.modifiers or obj.data.is_editmode)
    if obj.type == "EMPTY":
        return obj.instance_type == "COLLECTION" and obj.instance_collection is not None
    return obj.type in _SURFACE_TYPES or any(modifier.type == "NODES" for modifier in obj.modifiers)


def take_snapshots(
    objects: Sequence[bpy.types.Object],
    scratch: Scratch,
    substitutes: Mapping[bpy.types.Object, bpy.types.Object] | None = None,
    blockers: bool = False,
) -> dict[bpy.types.Object, Snapshot]:
    """Each object as a render would show it, even if it is disabled. The meshes belong to `scratch`.

    `substitutes` are evaluated in place of their objects.
    """
    for obj in objects:
        require_few_triangles(obj.name, expected_triangles(obj))
    with Scratch() as private:
        subjects = {(substitutes or {}).get(obj) or _evaluable(obj, private): obj for obj in objects}
        evaluated = list(dict.fromkeys([*subjects, *_companions(objects)]))
        snapshots = read_render_graph(evaluated, lambda graph: _read(graph, subjects, scratch, blockers))
    _require_sound(snapshots)
    return {
        obj: _at_simulated_place(obj, each) if _is_simulated(obj) else each for obj, each in snapshots.items()
    }


def _evaluable(obj: bpy.types.Object, scratch: Scratch) -> bpy.types.Object:
    """The object itself, or a copy where a render would skip it or some of its modifiers."""
    return private_copy(obj, scratch) if obj.hide_render or getattr(obj.data, "is_editmode", False) else obj


def _at_simulated_place(obj: bpy.types.Object, snapshot: Snapshot) -> Snapshot:
    """The private scene has no rigid bodies, so their places come from the artist's."""
    matrix = np.array(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world, np.float64)
    motion = matrix @ np.linalg.pinv(snapshot.matrix)
    shown, blockers = (
        [replace(each, matrices=motion @ each.matrices) for each in kind]
        for kind in (snapshot.shown, snapshot.blockers)
    )
    return Snapshot(matrix, shown, blockers)


def _is_simulated(obj: bpy.types.Object | None) -> bool:
    return obj is not None and (obj.rigid_body is not None or _is_simulated(obj.parent))


def _companions(objects: Sequence[bpy.types.Object]) -> list[bpy.types.Object]:
    """Metaballs melt into each other, and instancing on vertices or faces repeats an object's children."""
    melting = any(obj.type == "META" for obj in objects)
    parents = {obj for obj in objects if obj.instance_type in ("VERTS", "FACES")}
    others = rendered_objects() if melting or parents else []
    return [obj for obj in others if obj.parent in parents or (melting and obj.type == "META")]


def private_copy(obj: bpy.types.Object, scratch: Scratch) -> bpy.types.Object:
    """A private copy that renders and can be changed freely, with the edits of Edit Mode."""
    if obj.mode == "EDIT":
        obj.update_from_editmode()
    copy = scratch.add(obj.copy())
    copy.hide_render = False
    if obj.type == "MESH":
        copy.data = scratch.add(obj.data.copy())
    return copy


def _read(
    graph: bpy.types.Depsgraph,
    subjects: dict[bpy.types.Object, bpy.types.Object],
    scratch: Scratch,
    blockers: bool,
) -> dict[bpy.types.Object, Snapshot]:
    snapshots = {
        obj: Snapshot(np.array(subject.evaluated_get(graph).matrix_world, np.float64), [])
        for subject, obj in subjects.items()
    }
    meshes: dict[tuple[object, ...], bpy.types.Mesh] = {}
    solids: dict[tuple[object, ...], list[bpy.types.Mesh]] = {}
    placements: dict[tuple[bpy.types.Object, bpy.types.Object, bpy.types.Mesh, bool], list[object]] = {}
    for instance in graph.object_instances:
        source = instance.object
        owner = subjects.get((instance.parent if instance.is_instance else source).original)
        if not (owner and source.data):
            continue
        original = subjects.get(source.original, source.original)
        found: list[bpy.types.Mesh] = []
        if instance.show_self and source.type == "MESH" and source.data.polygons:
            materials = [slot.material and slot.material.original for slot in source.material_slots]
            key = (source.data.as_pointer(), *materials)
            if key not in meshes:
                meshes[key] = scratch.add(_private_mesh(source, materials))
            found.append(meshes[key])
        if blockers:
            key = (source.data.as_pointer(), source.original)
            if key not in solids:
                solids[key] = [
                    scratch.add(mesh) for mesh in hair_and_points.solid_meshes(original.name, instance)
                ]
            found += solids[key]
        for mesh in found:
            matrices = placements.setdefault((owner, original, mesh, instance.is_instance), [])
            matrices.append(instance.matrix_world.copy())
    faces = set(meshes.values())
    for (owner, original, mesh, instanced), matrices in placements.items():
        kind = snapshots[owner].shown if mesh in faces else snapshots[owner].blockers
        kind.append(Shown(original.name, mesh, np.array(matrices, np.float64), instanced, original))
    return snapshots


def _private_mesh(source: bpy.types.Object, materials: list[bpy.types.Material | None]) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new_from_object(source)
    for slot, material in enumerate(materials[: len(mesh.materials)]):
        if mesh.materials[slot] != material:
            mesh.materials[slot] = material
    return mesh


def _require_sound(snapshots: dict[bpy.types.Object, Snapshot]) -> None:
    every = [shown for snapshot in snapshots.values() for shown in snapshot.occluding]
    for shown in every:
        if not np.isfinite(shown.matrices).all():
            raise DiraoError(f'"{shown.name}" has a transform that is NaN or infinite. Reset it.')
    triangles = 0
    for mesh, name in {shown.mesh: shown.name for shown in reversed(every)}.items():
        triangles += count_triangles(mesh)
        require_few_triangles(name, triangles)
        finite = np.isfinite(read_positions(mesh))
        if not finite.all():
            count = np.count_nonzero(~finite.all(axis=1))
            raise DiraoError(
                f'"{name}" has NaN or infinite coordinates in {count:,} of its vertices. Delete those.'
            )
