"""Models to export, and the truth to compare them with."""

import bpy
import numpy as np
from directional_ao import BakeSettings
from directional_ao.bake_scripts.blender.data.fingerprint import fingerprint
from directional_ao.bake_scripts.blender.data.stored_maps import StoredMap, store_maps, stored_maps
from directional_ao.bake_scripts.core.common.vectors import unit
from directional_ao.bake_scripts.core.maps.encoding import Encoding
from directional_ao.bake_scripts.core.maps.record import MapRecord
from directional_ao.bake_scripts.export.pipeline import bake_and_export, open_file
from directional_ao.bake_scripts.export.settings import ExportSettings
from embreex import mesh_construction, rtcore_scene

from .plans import QUICK, add_rig
from .scenes import add_material, add_mesh, angle_between
from .unity import centres

GRID = 16


def add_valley(name="Valley", uvs=lambda u, v: (u, v)):
    """A smooth, lopsided hollow of warped quads, turned every way, so that no wrong axis goes unseen."""
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, GRID + 1)] * 2))
    points = np.c_[u, v, 2.2 * (u - 0.35) ** 2 + 1.2 * (v - 0.6) ** 2 + 0.5 * u * v]
    first = np.arange(GRID * (GRID + 1)).reshape(GRID, -1)[:, :-1].ravel()
    faces = first[:, None] + [0, 1, GRID + 2, GRID + 1]
    obj = add_mesh(name, points, faces, np.stack(uvs(u, v), axis=1)[faces], smooth=True)
    obj.location, obj.rotation_euler = (1, 2, 3), (0.4, -0.7, 1.9)
    return obj


def add_layer(obj, name, uvs):
    """A further UV layer, as a function of the first."""
    first = np.array([each.vector for each in obj.data.uv_layers[0].uv])
    layer = obj.data.uv_layers.new(name=name)
    layer.uv.foreach_set("vector", np.stack(uvs(*first.T), axis=1).astype(np.float32).ravel())


def add_animated_rig(obj):
    """A parent whose bone moves the whole object, and an action that turns it."""
    obj.parent = rig = add_rig(obj)
    rig.name = "Rig"
    for frame, turn in ((1, (0.8, 0.6, 0, 0)), (5, (0.6, 0, 0.8, 0))):
        rig.pose.bones["Bone"].rotation_quaternion = turn
        rig.pose.bones["Bone"].keyframe_insert("rotation_quaternion", frame=frame)
    bpy.context.scene.frame_set(1)
    return rig


def add_texture(socket, pixels, name="Texture", output="Color"):
    """Feed an input with (height, width, 4) pixels; a normal goes through a Normal Map node."""
    tree, pixels = socket.id_data, np.float32(pixels)
    image = bpy.data.images.new(name, *pixels.shape[1::-1], alpha=True, is_data=socket.type != "RGBA")
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    if socket.name == "Normal":
        bump = tree.nodes.new("ShaderNodeNormalMap")
        tree.links.new(bump.outputs[0], socket)
        socket = bump.inputs["Color"]
    tree.links.new(node.outputs[output], socket)
    return node


def add_second_layer(obj, normal_map):
    """The bake's layer is turned and mirrored. The model's own tiles at a slant, or is a palette."""
    add_layer(obj, "Bake", lambda u, v: (v, u))
    for corner in obj.data.uv_layers[0].uv:
        u, v = corner.vector
        corner.vector = (3 * u + v, 2 * v) if normal_map else (0.5, 0.5)
    if normal_map:
        add_texture(add_material(obj).inputs["Normal"], flat(0.5, 0.5, 1, 1))
    return obj


def flat(*rgba):
    return np.tile(rgba, (4, 4, 1))


def store_map(obj, rgba=(0.5, 0.5, 1, 0.6), size=4, layer="UVMap", slots=None, name=None):
    """An even tangent-space map, for tests that are not about the bake."""
    image = bpy.data.images.new(name or f"{obj.name}_dirao", size, size, alpha=True, is_data=True)
    image.alpha_mode = "CHANNEL_PACKED"
    image.pixels.foreach_set(np.tile(np.float32(rgba), size * size))
    image.pack()
    record = MapRecord(Encoding("tangent"), uv_layer=layer)
    store_maps(obj, [*stored_maps(obj), StoredMap(record, image, slots, fingerprint(obj, layer))])
    return obj


def export_here(objects, path, whole=False, **options):
    """Export in this process, which saves starting a Blender but spoils the open file."""
    source, small = open_file()._replace(whole=whole), BakeSettings(**QUICK)
    return bake_and_export(objects, ExportSettings(**options), path, small, source, disposable=True)


def traced(corners, normals, rays=1024):
    """The bent normal and the AO at the centre of each triangle, by Embree, from (triangles, 3, 3) arrays."""
    scene = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, corners.astype(np.float32))
    normal = unit(centres(normals))
    face = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    face *= np.sign((face * normal).sum(axis=1, keepdims=True))
    height, turn = 1 - (2 * np.arange(rays) + 1) / rays, np.arange(rays) * np.pi * (3 - 5**0.5)
    sphere = np.c_[np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height]
    directions = unit(normal[:, None] + sphere)  # cosine-weighted
    origins = np.repeat(centres(corners) + 1e-4 * face, rays, axis=0)
    open_ = scene.run(np.float32(origins), np.float32(directions).reshape(-1, 3)).reshape(-1, rays) == -1
    return unit((directions * open_[..., None]).sum(axis=1)), open_.mean(axis=1)


def assert_true_to_the_mesh(positions, normals, bent, ao):
    true_bent, true_ao = traced(positions, normals)
    assert angle_between(true_bent, centres(normals)).mean() > 10
    errors = angle_between(bent, true_bent)
    assert np.percentile(errors, 99) < 2
    assert np.abs(ao - true_ao).mean() < 0.02


def add_smile(obj, values):
    """A shape key, animated through values by frame. It is left at the last of them."""
    obj.shape_key_add(name="Basis")
    smile = obj.shape_key_add(name="Smile")
    smile.data[0].co.z = 1
    for frame, value in values.items():
        smile.value = value
        smile.keyframe_insert("value", frame=frame)
