"""What a render shows, as private meshes. The viewport's geometry differs in many ways."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ..errors import DiraoError
from ..maps.vectors import Floats
from .arrays import read_positions
from .render_graph import read_render_graph
from .scratch import Scratch

MAX_TRIANGLES = 50_000_000
"""In the whole scene; an instanced mesh counts once."""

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


@dataclass(frozen=True, eq=False)
class Snapshot:
    matrix: Floats
    """(4, 4) float64, the object's own placement."""
    shown: list[Shown]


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


def count_triangles(mesh: bpy.types.Mesh) -> int:
    return len(mesh.loops) - 2 * len(mesh.polygons)


def take_snapshots(
    objects: Sequence[bpy.types.Object],
    scratch: Scratch,
    doubles: Mapping[bpy.types.Object, bpy.types.Object] | None = None,
) -> dict[bpy.types.Object, Snapshot]:
    """Each object as a render would show it, even if it is disabled. The meshes belong to `scratch`.

    `doubles` are evaluated in place of their objects.
    """
    for obj in objects:
        require_few_triangles(obj.name, _expected_triangles(obj))
    with Scratch() as private:
        subjects = {(doubles or {}).get(obj) or _subject(obj, private): obj for obj in objects}
        evaluated = list(dict.fromkeys([*subjects, *_companions(objects)]))
        snapshots = read_render_graph(evaluated, lambda graph: _read(graph, subjects, scratch))
    _require_sound(snapshots)
    return {obj: _where_it_fell(obj, each) if _is_simulated(obj) else each for obj, each in snapshots.items()}


def _subject(obj: bpy.types.Object, scratch: Scratch) -> bpy.types.Object:
    """The object itself, or a double where a render would skip it or some of its modifiers."""
    return make_double(obj, scratch) if obj.hide_render or getattr(obj.data, "is_editmode", False) else obj


def _where_it_fell(obj: bpy.types.Object, snapshot: Snapshot) -> Snapshot:
    """The private scene has no rigid bodies, so their places come from the artist's."""
    matrix = np.array(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world, np.float64)
    motion = matrix @ np.linalg.pinv(snapshot.matrix)
    return Snapshot(matrix, [replace(each, matrices=motion @ each.matrices) for each in snapshot.shown])


def _is_simulated(obj: bpy.types.Object | None) -> bool:
    return obj is not None and (obj.rigid_body is not None or _is_simulated(obj.parent))


def _companions(objects: Sequence[bpy.types.Object]) -> list[bpy.types.Object]:
    """Metaballs melt into each other, and instancing on vertices or faces repeats an object's children."""
    melting = any(obj.type == "META" for obj in objects)
    parents = {obj for obj in objects if obj.instance_type in ("VERTS", "FACES")}
    others = rendered_objects() if melting or parents else []
    return [obj for obj in others if obj.parent in parents or (melting and obj.type == "META")]


def make_double(obj: bpy.types.Object, scratch: Scratch) -> bpy.types.Object:
    """A private copy that renders and can be changed freely, with the edits of Edit Mode."""
    if obj.mode == "EDIT":
        obj.update_from_editmode()
    double = scratch.add(obj.copy())
    double.hide_render = False
    if obj.type == "MESH":
        double.data = scratch.add(obj.data.copy())
    return double


def _read(
    graph: bpy.types.Depsgraph, subjects: dict[bpy.types.Object, bpy.types.Object], scratch: Scratch
) -> dict[bpy.types.Object, Snapshot]:
    meshes: dict[tuple[object, ...], bpy.types.Mesh] = {}
    placements: dict[tuple[bpy.types.Object, str, bpy.types.Mesh, bool], list[object]] = {}
    for instance in graph.object_instances:
        source = instance.object
        owner = subjects.get((instance.parent if instance.is_instance else source).original)
        if not (owner and instance.show_self and source.type == "MESH" and source.data.polygons):
            continue
        materials = [slot.material and slot.material.original for slot in source.material_slots]
        key = (source.data.as_pointer(), *materials)
        if key not in meshes:
            meshes[key] = scratch.add(bpy.data.meshes.new_from_object(source))
            for slot, material in enumerate(materials[: len(meshes[key].materials)]):
                if meshes[key].materials[slot] != material:
                    meshes[key].materials[slot] = material
        name = subjects.get(source.original, source).name
        found = placements.setdefault((owner, name, meshes[key], instance.is_instance), [])
        found.append(instance.matrix_world.copy())
    snapshots = {
        obj: Snapshot(np.array(subject.evaluated_get(graph).matrix_world, np.float64), [])
        for subject, obj in subjects.items()
    }
    for (owner, name, mesh, instanced), matrices in placements.items():
        snapshots[owner].shown.append(Shown(name, mesh, np.array(matrices, np.float64), instanced))
    return snapshots


def _expected_triangles(obj: bpy.types.Object) -> int:
    """Catches the modifiers that would exhaust memory before their result could be counted."""
    triangles = count_triangles(obj.data) if obj.type == "MESH" else 0
    for modifier in obj.modifiers:
        if not modifier.show_render:
            continue
        if modifier.type in ("SUBSURF", "MULTIRES"):
            triangles *= 4**modifier.render_levels
        elif modifier.type == "ARRAY" and modifier.fit_type == "FIXED_COUNT":
            triangles *= modifier.count
    return triangles


def require_few_triangles(name: str, triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise DiraoError(
            f'"{name}" brings the scene to {triangles:,} triangles, and the limit is {MAX_TRIANGLES:,}. '
            "Lower its render subdivision, or disable it for render."
        )


def _require_sound(snapshots: dict[bpy.types.Object, Snapshot]) -> None:
    every = [shown for snapshot in snapshots.values() for shown in snapshot.shown]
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
