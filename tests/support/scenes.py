"""Scenes built in code, and ways to read results."""

import bpy
import numpy as np

UP = (0, 0, 1)
UNIT_UVS = [(0, 0), (1, 0), (1, 1), (0, 1)]


def add_mesh(name, vertices, faces, uvs=None, smooth=False):
    """`uvs` has one pair per face corner."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([tuple(v) for v in vertices], [], [tuple(f) for f in faces], shade_flat=not smooth)
    if uvs is not None:
        mesh.uv_layers.new(name="UVMap").uv.foreach_set("vector", np.float32(uvs).ravel())
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def add_quad(name, size=1.0, location=(0, 0, 0), uvs=UNIT_UVS):
    """A square that faces up, centred on `location`, with u along x and v along y."""
    obj = add_mesh(name, [((u - 0.5) * size, (v - 0.5) * size, 0) for u, v in UNIT_UVS], [range(4)], uvs)
    obj.location = location
    return obj


def add_box(name, size=(1, 1, 1), location=(0, 0, 0)):
    """Blender's cube with its own UVs, centred on `location`, with its scale applied."""
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    obj = bpy.context.object
    obj.name = name
    obj.data.transform(np.diag([*size, 1.0]).tolist())
    return obj


def add_material(obj, name="Paint"):
    """Returns the Principled BSDF, whose `id_data` is the node tree."""
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    obj.data.materials.append(material)
    return material.node_tree.nodes["Principled BSDF"]


def new_image(pixels, name="Map"):
    """Float data from (height, width, 4)."""
    pixels = np.asarray(pixels, np.float32)
    image = bpy.data.images.new(name, *pixels.shape[1::-1], alpha=True, float_buffer=True, is_data=True)
    image.alpha_mode = "CHANNEL_PACKED"
    image.pixels.foreach_set(pixels.ravel())
    return image


def angle_between(a, b):
    """Degrees between vectors along the last axis."""
    a, b = np.asarray(a, float), np.asarray(b, float)
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(-1)))
