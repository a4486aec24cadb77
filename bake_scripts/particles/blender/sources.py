"""Finding the particles of an object, as the viewport shows them at the current frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...blender.data.arrays import read, read_positions
from ...core.common.vectors import Bools, Floats, dot, transform_points
from ..cloud import PLAIN_COLOR
from .attributes import RADIUS, color_name, read_attribute
from .nodes import INSTANCE, INSTANCES, ORIGIN, POINTS, VERTICES, probe_tree

SYSTEM = "Particle System"
GEOMETRY_TYPES = ("MESH", "POINTCLOUD", "CURVE", "CURVES", "FONT", "VOLUME")


@dataclass(frozen=True)
class Source:
    """Particles of one kind, in their object's space."""

    obj: bpy.types.Object
    kind: str
    anchors: Floats
    """(n, 3) where Blender has each particle; an instance's origin."""
    centres: Floats
    radii: Floats | None
    colors: Floats
    """(n, 4) linear."""
    color_name: str = ""
    loose: Bools | None = None
    """Which of a mesh's vertices these are."""


def find_sources(obj: bpy.types.Object) -> list[Source]:
    if obj.type not in GEOMETRY_TYPES:
        return []
    sources = [_system(obj, system) for system in _evaluated(obj).particle_systems]
    has_nodes = any(modifier.type == "NODES" for modifier in obj.modifiers)
    for component in (VERTICES, POINTS, INSTANCES) if has_nodes else (VERTICES, POINTS):
        with _probe(obj, component) as mesh:
            if len(mesh.vertices):
                sources.append(_from_probe(obj, component, mesh))
    # The vertices that emit a particle system are not particles themselves.
    emits = any(source.kind == SYSTEM for source in sources)
    return [s for s in sources if len(s.anchors) and not (emits and s.kind == VERTICES)]


def _evaluated(obj: bpy.types.Object) -> Any:
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


@contextmanager
def _probe(obj: bpy.types.Object, component: str) -> Iterator[bpy.types.Mesh]:
    mesh, tree = bpy.data.meshes.new("dirao"), probe_tree(obj, component)
    probe = bpy.data.objects.new("dirao", mesh)
    try:
        probe.modifiers.new("dirao", "NODES").node_group = tree
        bpy.context.scene.collection.objects.link(probe)
        yield _evaluated(probe).data
    finally:
        bpy.data.batch_remove([probe, mesh, tree])


def _from_probe(obj: bpy.types.Object, component: str, mesh: bpy.types.Mesh) -> Source:
    positions, name = read_positions(mesh), color_name(mesh)
    colors = read_attribute(mesh, name) if name else _plain_colors(obj, len(positions))
    if component == POINTS:
        return Source(obj, component, positions, positions, read_attribute(mesh, RADIUS), colors, name)
    if component == VERTICES:
        loose = np.ones(len(positions), bool)
        loose[read(mesh.loops, "vertex_index", dtype=np.int32)] = False
        size = mesh.attributes.get("radius")
        sized = size and (size.domain, size.data_type) == ("POINT", "FLOAT")
        radii = read_attribute(mesh, "radius")[loose] if sized else None
        return Source(obj, component, positions[loose], positions[loose], radii, colors[loose], name, loose)

    _, first, owner, corners = np.unique(read_attribute(mesh, INSTANCE), True, True, True)
    centres = np.stack([np.bincount(owner, axis) for axis in positions.T], axis=1) / corners[:, None]
    offsets = positions - centres[owner]
    radii = np.sqrt(np.bincount(owner, dot(offsets, offsets)) / corners / 3)  # exact for a ball in its box
    return Source(obj, component, read_attribute(mesh, ORIGIN)[first], centres, radii, colors[first], name)


def _system(obj: bpy.types.Object, system: Any) -> Source:
    particles, settings = system.particles, system.settings
    shown = {"ALIVE": True, "DYING": True, "UNBORN": settings.show_unborn, "DEAD": settings.use_dead}
    emitted = settings.type == "EMITTER"
    alive = np.array([emitted and p.is_exist and shown[p.alive_state] for p in particles], bool)
    if not emitted and settings.render_type in ("OBJECT", "COLLECTION"):
        alive[:] = True  # hair that scatters objects; strands are no particles
    local = np.linalg.pinv(np.array(obj.matrix_world, np.float64))
    centres = transform_points(read(particles, "location", 3)[alive], local)
    radii = read(particles, "size")[alive] * mean_scale(local)
    if settings.render_type == "OBJECT" and settings.instance_object:
        model = settings.instance_object
        sides = np.ptp(np.array(model.bound_box), axis=0) * (
            model.scale if settings.use_scale_instance else 1
        )
        radii *= np.sqrt(dot(sides, sides) / 3) / 2 or 1
    return Source(obj, SYSTEM, centres, centres, radii, _plain_colors(obj, len(centres)))


def _plain_colors(obj: bpy.types.Object, count: int) -> Floats:
    color = obj.active_material.diffuse_color[:3] if obj.active_material else PLAIN_COLOR
    return np.broadcast_to(np.array([*color, 1], np.float32), (count, 4))


def mean_scale(matrix: Floats) -> float:
    """What a (4, 4) matrix does to a radius."""
    return float(np.sqrt(np.square(matrix[:3, :3]).sum() / 3))
