"""A normal map read from its image, against the same material evaluated by Cycles."""

import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.blender.data.arrays import read_uvs, write_uvs
from directional_ao.bake_scripts.blender.materials.plain_textures import plain_normal_map
from support.baking import bake_map
from support.scenes import UNIT_UVS, UP, add_mesh, add_quad, angle_between
from support.shapes import add_normal_map


def ripples(size=16):
    y, x = np.indices((size, size)) * 2 * np.pi / size
    slopes = np.dstack([0.7 * np.sin(x + 1), 0.5 * np.cos(y + x), np.ones_like(x)])
    return slopes / np.linalg.norm(slopes, axis=2, keepdims=True)


def add_plain_map(obj, directions):
    tree, node = add_normal_map(obj, directions)
    picture = node.inputs["Color"].links[0].from_node
    picture.interpolation = "Linear"
    return tree, node, picture


def leave_to_cycles(tree, node):
    value = tree.nodes.new("ShaderNodeValue").outputs[0]
    value.default_value = node.inputs["Strength"].default_value
    tree.links.new(value, node.inputs["Strength"])


def mirrored_and_stretched(obj, tree, node, picture):
    obj.scale, obj.rotation_euler = (-1, 2, 0.7), (0.5, 1, 2)


def weak(obj, tree, node, picture):
    node.inputs["Strength"].default_value = 0.4


def strong(obj, tree, node, picture):
    node.inputs["Strength"].default_value = 2.5


def direct_x(obj, tree, node, picture):
    if not hasattr(node, "convention"):
        pytest.skip("This Blender's Normal Map node has no DirectX convention.")
    node.convention = "DIRECTX"


def mapped_on_another_layer(obj, tree, node, picture):
    write_uvs(obj.data, "Other", read_uvs(obj.data, "UVMap")[:, ::-1] - 3)
    layer, mapping = tree.nodes.new("ShaderNodeUVMap"), tree.nodes.new("ShaderNodeMapping")
    layer.uv_map = node.uv_map = "Other"
    for name, value in (("Location", (0.3, 0.1, 0)), ("Rotation", (0, 0, 0.6)), ("Scale", (2, 1, 1))):
        mapping.inputs[name].default_value = value
    tree.links.new(layer.outputs[0], mapping.inputs[0])
    tree.links.new(mapping.outputs[0], picture.inputs["Vector"])


def on_half_the_faces(obj, tree, node, picture):
    obj.data.materials.append(bpy.data.materials.new("Bare"))
    for face in obj.data.polygons:
        face.material_index = face.center.x > 0


@pytest.mark.parametrize(
    "change", [mirrored_and_stretched, weak, strong, direct_x, mapped_on_another_layer, on_half_the_faces]
)
def test_the_image_gives_what_cycles_gives(scene, change):
    bpy.ops.mesh.primitive_torus_add(minor_segments=48, minor_radius=0.3)
    bpy.ops.object.shade_smooth()
    ring = bpy.context.object
    tree, node, picture = add_plain_map(ring, ripples())
    change(ring, tree, node, picture)
    options = {"size": 192, "uv": "UVMap", "quality": "draft", "distance": 1e-3}
    assert plain_normal_map(ring.data.materials[0])
    read = bake_map(ring, **options).bent
    leave_to_cycles(tree, node)
    assert not plain_normal_map(ring.data.materials[0])
    assert np.quantile(angle_between(read, bake_map(ring, **options).bent), 0.95) < 2.5
    assert angle_between(read, bake_map(ring, normal_maps=False, **options).bent).mean() > 5


def test_detail_finer_than_the_map_averages_out(scene):
    floor = add_quad("Floor")
    grain = np.dstack([np.random.default_rng(0).normal(0, 0.3, (256, 256, 2)), np.full((256, 256), 0.9)])
    add_plain_map(floor, grain)
    assert angle_between(bake_map(floor).bent, UP).mean() < 2.5


def test_one_face_that_tiles_the_image_does_not_blur_the_others(scene):
    vertices = [(x + u, v, 0) for x in (0, 2) for u, v in UNIT_UVS]
    floor = add_mesh("Floor", vertices, [range(4), range(4, 8)], np.r_[UNIT_UVS, np.array(UNIT_UVS) * 100])
    write_uvs(floor.data, "Halves", np.r_[UNIT_UVS, np.add(UNIT_UVS, (1, 0))] * (0.5, 1))
    add_plain_map(floor, ripples())
    bent = bake_map(floor, uv="Halves", size=64).bent
    assert angle_between(bent[2:-2, 2:30], UP).mean() > 20
    assert angle_between(bent[2:-2, 34:-2], UP).max() < 2


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (1, "space", "OBJECT"),
        (1, "mute", True),
        (2, "mute", True),
        (2, "extension", "CLIP"),
        (2, "projection", "BOX"),
        (2, "image", None),
    ],
)
def test_anything_unusual_is_left_to_cycles(scene, owner, name, value):
    floor = add_quad("Floor")
    setattr(add_plain_map(floor, ripples())[owner], name, value)
    assert plain_normal_map(floor.data.materials[0]) is None
