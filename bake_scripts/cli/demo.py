"""Bakes a little rotunda, built in code: `python -m directional_ao.bake_scripts.cli.demo [FOLDER]`."""

import math
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy  # first: it brings bmesh and mathutils

# isort: split
import bmesh
from mathutils import Matrix, Vector

from ..blender.data.quiet import quiet
from .main import main

SEGMENTS, COLUMNS = 64, 10
COLUMN_RING = 1.25
SMOOTH_BELOW = math.radians(35)

Profile = list[tuple[float, float]]
"""Radius and height, from the bottom up."""

STEPS: Profile = [
    (0, 0),
    (2.1, 0),
    (2.1, 0.14),
    (1.86, 0.14),
    (1.86, 0.28),
    (1.62, 0.28),
    (1.62, 0.42),
    (0, 0.42),
]
COLUMN: Profile = [
    *[(0.19, 0.42), (0.19, 0.49), (0.15, 0.51), (0.165, 0.55), (0.125, 0.6), (0.125, 1.1)],
    *[(0.1, 1.85), (0.13, 1.88), (0.11, 1.91), (0.18, 2.0), (0.18, 2.07)],
]
URN: Profile = [
    *[(0.36, 0.42), (0.36, 0.62), (0.2, 0.66), (0.1, 0.76), (0.14, 0.86), (0.3, 0.98), (0.39, 1.15)],
    *[(0.36, 1.32), (0.24, 1.44), (0.32, 1.55), (0.26, 1.55), (0.16, 1.42), (0, 1.3)],
]


def build_rotunda() -> bpy.types.Object:
    dome = [
        (1.3 * math.cos(step * math.pi / 22), 2.5 + 0.95 * math.sin(step * math.pi / 22))
        for step in range(11)
    ]
    cornice = [(1.05, 2.07), (1.45, 2.07), (1.45, 2.3), (1.6, 2.36), (1.6, 2.44), (1.38, 2.44), (1.38, 2.5)]
    finial = [(0.18, 3.52), (0.07, 3.56), (0.13, 3.68), (0, 3.86)]
    shape = bmesh.new()
    _turn(shape, STEPS, SEGMENTS)
    _turn(shape, URN, SEGMENTS // 2)
    _turn(shape, [(0, 3.1), (0.7, 2.9), (1.05, 2.45), *cornice, *dome, *finial], SEGMENTS)
    for index in range(COLUMNS):
        place = Matrix.Rotation(index * math.tau / COLUMNS, 4, "Z") @ Matrix.Translation((COLUMN_RING, 0, 0))
        _turn(shape, COLUMN, SEGMENTS // 4, place)
    bmesh.ops.remove_doubles(shape, verts=shape.verts, dist=1e-5)

    mesh = bpy.data.meshes.new("Rotunda")
    shape.to_mesh(mesh)
    shape.free()
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=SMOOTH_BELOW)
    rotunda = bpy.data.objects.new("Rotunda", mesh)
    bpy.context.scene.collection.objects.link(rotunda)
    return rotunda


def _turn(shape: bmesh.types.BMesh, profile: Profile, segments: int, place: Matrix | None = None) -> None:
    """Add the surface that the profile sweeps around Z."""
    turns = [
        (place or Matrix()) @ Matrix.Rotation(step * math.tau / segments, 4, "Z") for step in range(segments)
    ]
    ribs = [[shape.verts.new(turn @ Vector((radius, 0, z))) for radius, z in profile] for turn in turns]
    for rib, following in zip(ribs, [*ribs[1:], ribs[0]], strict=True):
        for ring in range(len(profile) - 1):
            shape.faces.new((rib[ring], following[ring], following[ring + 1], rib[ring + 1]))


def demo(folder: Path, size: int = 1024) -> int:
    print("Baking a rotunda. Its map holds the bent normal in RGB and the AO in alpha.", flush=True)
    with TemporaryDirectory() as scratch:
        with quiet():
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            build_rotunda()
            bpy.ops.wm.save_as_mainfile(filepath=str(Path(scratch, "rotunda.blend")))
        return main(["bake", "--output", str(folder), "--size", str(size)])


if __name__ == "__main__":
    sys.exit(demo(Path(sys.argv[1] if sys.argv[1:] else "out")))
