"""Saving the scenes that the bake benchmarks use: subjects.py FUNCTION OUT.blend|obj ARGUMENT..."""

import sys
from pathlib import Path

import bpy
import numpy as np
from directional_ao.bake_scripts.blender.data.arrays import (
    new_mesh,
    read_positions,
    write_positions,
    write_uvs,
)
from directional_ao.bake_scripts.blender.models.opening import open_model
from directional_ao.bake_scripts.cli.demo import build_rotunda

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.plain_scenes import add, make_plain


def plain(model, name, uv=""):
    """A real model, or with no file name the demo's."""
    if Path(model).suffix:
        open_model(Path(model))
    else:
        build_rotunda()
    make_plain(name, uv)


def ring_mesh(triangles, bumps=0.0, uv_box=(0, 0, 1, 1)):
    """A torus with one UV island. `bumps` is the depth of its sculpted folds and pores."""
    around = max(round(np.sqrt(triangles)), 6)
    across = around // 2
    v, u = np.indices((across, around)).reshape(2, -1)
    steps = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    corners = np.c_[u, v][:, None] + steps
    a, b = u * 2 * np.pi / around, v * 2 * np.pi / across
    folds = np.sin(23 * a + 3 * np.sin(4 * b)) * np.sin(9 * b + 2 * np.sin(5 * a))
    radius = 0.4 + bumps * (folds + 0.15 * np.sin(131 * a + 5 * folds) * np.sin(57 * b))
    reach = 1 + radius * np.cos(b)
    positions = np.c_[reach * np.cos(a), reach * np.sin(a), radius * np.sin(b)]
    vertices = corners[..., 1] % across * around + corners[..., 0] % around
    mesh = new_mesh(positions, vertices, np.full(len(u), 4))
    mesh.update(calc_edges=True)
    write_uvs(mesh, "UVMap", uv_box[:2] + (corners / (around, across) * 0.94 + 0.03) * uv_box[2:])
    return mesh


def sculpt(triangles, tiles=1):
    """Its UVs cover some UDIM tiles, each with a ring of its own. With no tile it has no UVs."""
    for tile in range(max(int(tiles), 1)):
        mesh = ring_mesh(
            int(triangles) // max(int(tiles), 1), bumps=0.04 + tile / 100, uv_box=(tile, 0, 1, 1)
        )
        bpy.context.view_layer.objects.active = add("Sculpt", mesh)
        bpy.context.object.location.z = tile
    if int(tiles) > 1:
        bpy.ops.object.select_all(action="SELECT")
        bpy.ops.object.join()
    elif not int(tiles):
        mesh.uv_layers.remove(mesh.uv_layers[0])


def sculpt_pair(high, low):
    add("Ring_high", ring_mesh(int(high), bumps=0.04))
    add("Ring_low", ring_mesh(int(low)))


def heap(count, joined=""):
    """Rings that lean on each other, laid out in one atlas."""
    side, random = int(np.ceil(np.sqrt(int(count)))), np.random.default_rng(0)
    for index in range(int(count)):
        cell = np.array(divmod(index, side))
        mesh = ring_mesh(500, uv_box=np.r_[cell, 1, 1] / side)
        turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
        write_positions(mesh, read_positions(mesh) @ (turn * np.linalg.det(turn)) + np.r_[cell * 2.2, 0])
        bpy.context.view_layer.objects.active = add("Ring", mesh)
    if joined:
        bpy.ops.object.select_all(action="SELECT")
        bpy.ops.object.join()


if __name__ == "__main__":
    function, output, *arguments = sys.argv[1:]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    globals()[function](*arguments)
    if output.endswith(".obj"):
        bpy.ops.wm.obj_export(filepath=output)
    else:
        bpy.ops.wm.save_as_mainfile(filepath=output, compress=False)
