"""Hair and point clouds as triangles, which is all that the tracer takes.

A convex shape blocks, over all directions, a quarter of its surface area. So each coarse stand-in is made as
large in area as the tube or the sphere that a render shows.
"""

from collections.abc import Iterator

import bmesh
import bpy
import numpy as np

from ...core.common.vectors import Floats, Ints, transform_points, unit
from ..data.arrays import new_mesh, read
from ..data.triangle_limit import require_few_triangles

TYPES = ("CURVES", "POINTCLOUD")
DEFAULT_RADII = {"CURVES": 0.005, "POINTCLOUD": 0.01}
"""What Cycles draws where there is no attribute."""
TUBE_SIDES = 3
MOST_SEGMENTS = 8
"""Each particle hair is cut into at most this many."""
OCTAHEDRON = 8
FEW_POINTS = 1000
"""Up to here, single spheres may be large enough for their shape to show. More are octahedra."""
SKEW = unit(np.array([0.61, 0.37, 0.7]))
"""Rings are turned against an axis that little hair runs along."""


def solid_meshes(name: str, instance: bpy.types.DepsgraphObjectInstance) -> Iterator[bpy.types.Mesh]:
    """In the instance's own space. They have no materials, and so are opaque."""
    obj = instance.object
    if obj.type in TYPES and instance.show_self and obj.data.points:
        is_hair, attributes = obj.type == "CURVES", obj.data.attributes
        require_few_triangles(name, len(obj.data.points) * (2 * TUBE_SIDES if is_hair else OCTAHEDRON))
        centres = read(attributes["position"].data, "vector", 3)
        radii = np.full(len(centres), DEFAULT_RADII[obj.type], np.float32)
        if "radius" in attributes:
            radii = read(attributes["radius"].data, "value")
        if is_hair:
            yield _tubes(centres, radii, read(obj.data.curve_offset_data, "value", dtype=np.int32)[1:])
        else:
            yield _spheres(centres, radii)
    for modifier in obj.modifiers if obj.type == "MESH" and instance.show_particles else ():
        system = modifier.particle_system if modifier.type == "PARTICLE_SYSTEM" else None
        if system and modifier.show_render and _is_hair(system):
            yield _particle_hair(name, obj, system)


def has_hair_or_points(obj: bpy.types.Object) -> bool:
    return obj.type in TYPES or any(system.settings.type == "HAIR" for system in obj.particle_systems)


def _is_hair(system: bpy.types.ParticleSystem) -> bool:
    return bool(system.particles) and (system.settings.type, system.settings.render_type) == ("HAIR", "PATH")


def _particle_hair(name: str, obj: bpy.types.Object, system: bpy.types.ParticleSystem) -> bpy.types.Mesh:
    """Guide hairs that have children are not rendered. Blender gives the points only one at a time."""
    settings, guides, children = system.settings, len(system.particles), len(system.child_particles)
    hairs, segments = range(guides if children else 0, guides + children), 2**settings.render_step
    steps, locate = range(0, segments + 1, max(segments // MOST_SEGMENTS, 1)), system.co_hair
    require_few_triangles(name, len(hairs) * len(steps) * 2 * TUBE_SIDES)
    values = (
        value for hair in hairs for step in steps for value in locate(obj, particle_no=hair, step=step)[:]
    )
    points = np.fromiter(values, np.float32).reshape(len(hairs), len(steps), 3)
    grown = points.any(axis=2)  # past the end of a hair that was cut, the answer is the origin
    radii = np.linspace(settings.root_radius, settings.tip_radius, len(steps)) * settings.radius_scale / 2
    centres = transform_points(points[grown], np.linalg.pinv(obj.matrix_world))
    return _tubes(centres, np.broadcast_to(radii, grown.shape)[grown], np.cumsum(grown.sum(axis=1)))


def _tubes(centres: Floats, radii: Floats, ends: Ints) -> bpy.types.Mesh:
    """A ring round each of the points, (n, 3). A strand stops before each index in `ends`."""
    starts = np.setdiff1d(np.arange(len(centres)), ends - 1)
    along, segments = np.zeros_like(centres), unit(centres[starts + 1] - centres[starts])
    along[starts] += segments
    along[starts + 1] += segments
    across = unit(np.cross(along, SKEW))
    turns = np.arange(TUBE_SIDES)[:, None] * 2 * np.pi / TUBE_SIDES
    rings = np.cos(turns) * across[:, None] + np.sin(turns) * np.cross(unit(along), across)[:, None]
    points = centres[:, None] + rings * radii[:, None, None] / np.sinc(1 / TUBE_SIDES)
    a = starts[:, None] * TUBE_SIDES + np.arange(TUBE_SIDES)
    b = np.roll(a, -1, axis=1)
    return _mesh(points, np.stack([a, b, b + TUBE_SIDES, a, b + TUBE_SIDES, a + TUBE_SIDES], axis=-1))


def _spheres(centres: Floats, radii: Floats) -> bpy.types.Mesh:
    ball, rings = bmesh.new(), 8 if len(centres) <= FEW_POINTS else 2
    bmesh.ops.create_uvsphere(ball, u_segments=2 * rings, v_segments=rings, radius=1)
    area = sum(face.calc_area() for face in ball.faces)
    corners = np.float32([vertex.co for vertex in ball.verts]) * (4 * np.pi / area) ** 0.5
    triangles = np.array([[loop.vert.index for loop in each] for each in ball.calc_loop_triangles()])
    ball.free()
    firsts = np.arange(len(centres))[:, None, None] * len(corners)
    return _mesh(centres[:, None] + radii[:, None, None] * corners, triangles + firsts)


def _mesh(points: Floats, triangles: Ints) -> bpy.types.Mesh:
    mesh = new_mesh(points.reshape(-1, 3), triangles)
    mesh.update(calc_edges=True)
    return mesh
