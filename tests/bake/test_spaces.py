import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.blender.data.arrays import read_part, read_pixels
from directional_ao.bake_scripts.core.maps.encoding import Encoding
from directional_ao.bake_scripts.core.maps.reencode import reencode
from directional_ao.bake_scripts.core.uv.raster import coverage, spans
from mathutils import Euler, Matrix
from support.baking import bake_all, bake_map, split
from support.scenes import add_material, add_quad, angle_between
from support.shapes import add_corner_scene, add_image_node, add_monkey, add_wall

TURN = Euler((0.4, -1.1, 2.3)).to_matrix().to_4x4()
PLACEMENTS = {
    "moved": Matrix.Translation((3, -20, 7)),
    "far away": Matrix.Translation((8192, 0, 0)),
    "turned": TURN,
    "turned a quarter": Matrix.Rotation(np.pi / 2, 4, "Z"),
    "tiny": Matrix.Scale(1e-5, 4),
    "huge": Matrix.Scale(1e4, 4),
    "mirrored": TURN @ Matrix.Scale(-1, 4, (1, 0, 0)),
}


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_placing_the_whole_scene_leaves_its_object_space_map_alone(scene, placement):
    floor, box = add_corner_scene()
    before = bake_map(floor, quality="final")
    for obj in (floor, box):
        obj.matrix_world = PLACEMENTS[placement] @ obj.matrix_basis
    after = bake_map(floor, quality="final")
    assert before.ao.min() < 0.3
    assert rms(after.ao - before.ao) < 0.007
    assert rms(angle_between(after.bent, before.bent)[before.ao > 0.2]) < 1


@pytest.mark.parametrize(
    ("options", "stored"),
    [
        ({"axes": "blender"}, lambda x, y, z: (x, y, z)),
        ({"axes": "unity"}, lambda x, y, z: (-x, y, z)),
        ({"axes": "unity-y-up"}, lambda x, y, z: (-x, z, -y)),
        ({"axes": "gltf"}, lambda x, y, z: (x, z, -y)),
        ({"axes": "gltf", "flip_green": True}, lambda x, y, z: (x, -z, -y)),
    ],
)
def test_world_space_is_stored_in_the_chosen_axes(scene, options, stored):
    floor = add_quad("Floor")
    floor.matrix_world = TURN
    baked = bake_map(floor, space="world", **options)
    assert angle_between(baked.bent, stored(*TURN.col[2].xyz)).max() < 0.1


def test_tangent_space_ignores_the_axes_and_flips_green_on_request(scene):
    floor, wall = add_quad("Floor"), add_wall()
    wall.rotation_euler.z = np.pi / 2
    for flip_green, sign in ((False, -1), (True, 1)):
        baked = bake_map(floor, space="tangent", axes="gltf", flip_green=flip_green)
        assert angle_between(baked.bent.mean(axis=(0, 1)), (0, sign * 2 / np.pi, 1)) < 1


def test_object_space_under_uneven_scale_is_undone_by_the_inverse_transpose(scene):
    floor = add_quad("Floor", 0.2)
    floor.scale = (3, 1, 0.5)
    add_wall()
    assert angle_between(bake_map(floor).bent.mean(axis=(0, 1)) / floor.scale, (-2 / np.pi, 0, 1)) < 1


@pytest.fixture
def monkey(scene):
    """Turned, unevenly scaled, with one half's UVs mirrored and an n-gon."""
    obj = add_monkey()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.fill_holes(sides=0)
    bpy.ops.uv.smart_project(island_margin=0.03)
    bpy.ops.object.mode_set(mode="OBJECT")
    for loop in obj.data.uv_layers[0].uv:
        loop.vector.x = 1 - loop.vector.x
    obj.matrix_world = TURN @ Matrix.Diagonal((1, 1.5, 0.8, 1))
    return obj


def clear_of_seams(obj):
    """Stitching moves the texels along seams, and differently in each space."""
    covered = coverage(spans(read_part("", obj.data, np.eye(4), "UVMap").uvs * 128, 128, 128), 128, 128) > 0
    inner = np.all([np.roll(covered, (x, y), (0, 1)) for x in (-1, 0, 1) for y in (-1, 0, 1)], axis=0)
    assert inner.sum() > 1000
    return inner


def test_blenders_normal_map_node_decodes_tangent_space_to_the_object_space_map(monkey, scene):
    options = {"size": 128, "uv": "UVMap", "quality": "draft", "ignore_backfaces": True}  # none buried
    tangent, local = (bake_all([monkey], space=space, **options)[1][0] for space in ("tangent", "object"))

    tree = add_material(monkey).id_data
    decode, emit = tree.nodes.new("ShaderNodeNormalMap"), tree.nodes.new("ShaderNodeVectorMath")
    tree.links.new(add_image_node(tree, tangent).outputs["Color"], decode.inputs["Color"])
    emit.operation = "MULTIPLY_ADD"
    emit.inputs[1].default_value = emit.inputs[2].default_value = (0.5,) * 3
    tree.links.new(decode.outputs[0], emit.inputs[0])
    tree.links.new(emit.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    canvas = tree.nodes.active = add_image_node(tree, np.zeros((128, 128, 4)))
    scene.render.engine, scene.cycles.samples = "CYCLES", 1
    bpy.ops.object.bake(type="EMIT", margin=0)

    decoded = read_pixels(canvas.image)
    covered = decoded[..., :3].any(axis=-1)
    errors = angle_between(split(decoded).bent @ np.array(monkey.matrix_world)[:3, :3], split(local).bent)
    assert np.median(errors[covered]) < 0.3
    assert np.quantile(errors[clear_of_seams(monkey)], 0.99) < 2


def test_reencoding_gives_what_baking_in_that_space_would(monkey):
    options = {"size": 128, "uv": "UVMap", "quality": "draft", "ignore_backfaces": True}  # none buried
    local = bake_all([monkey], space="object", axes="unity", **options)[1][0]
    tangent = bake_all([monkey], space="tangent", flip_green=True, **options)[1][0]
    part = read_part("Monkey", monkey.data, monkey.matrix_world, "UVMap", tangents=True)
    encodings = Encoding("object", "unity"), Encoding("tangent", flip_green=True)
    for source, target, order in ((local, tangent, 1), (tangent, local, -1)):
        converted = reencode(source, [part], *encodings[::order])
        inner = clear_of_seams(monkey)
        assert np.quantile(angle_between(split(converted).bent, split(target).bent)[inner], 0.99) < 0.2
        assert np.quantile(np.abs(converted[..., 3] - target[..., 3])[inner], 0.99) < 0.002
