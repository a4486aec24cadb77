"""The preview reads every kind of map and material the way it was meant."""

import bpy
import numpy as np
import pytest
from directional_ao import BakeSettings, bake
from directional_ao.bake_scripts.blender.data.stored_maps import StoredMap, store_maps, stored_maps
from directional_ao.bake_scripts.core.maps.encoding import Encoding
from directional_ao.bake_scripts.core.maps.record import MapRecord
from directional_ao.bake_scripts.preview.drawing.camera import direction_from, frame
from hypothesis import given
from hypothesis import strategies as st
from support.pictures import (
    add_normal_map,
    feed_image,
    from_above,
    give_map,
    new_map,
    paint,
    read_ao,
    read_bent,
    renderer,
)
from support.scenes import UNIT_UVS, UP, add_box, add_mesh, add_quad, angle_between

X, Y, Z = 0.36, 0.48, 0.8
FLAT = (0.5, 0.5, 1)


def color(*direction):
    return np.array(direction) / 2 + 0.5


@pytest.mark.parametrize(
    ("encoding", "stored", "expected"),
    [
        ({"axes": "blender"}, (X, Y, Z), (-Y, X, Z)),
        ({"axes": "unity"}, (-X, Y, Z), (-Y, X, Z)),
        ({"axes": "unity-y-up"}, (-X, Z, -Y), (-Y, X, Z)),
        ({"axes": "gltf"}, (X, Z, -Y), (-Y, X, Z)),
        ({"axes": "gltf", "flip_green": True}, (X, -Z, -Y), (-Y, X, Z)),
        ({"space": "world", "axes": "unity-y-up"}, (-X, Z, -Y), (X, Y, Z)),
        ({"space": "tangent", "axes": "unity"}, (X, Y, Z), (-Y, X, Z)),
        ({"space": "tangent", "flip_green": True}, (X, -Y, Z), (-Y, X, Z)),
    ],
)
def test_spaces_and_axes_on_a_turned_object(scene, encoding, stored, expected):
    quad = add_quad("Quad")
    quad.rotation_euler.z = np.pi / 2
    give_map(quad, color(*stored), 0.3, **encoding)
    assert angle_between(read_bent(renderer([quad])), expected).max() < 0.3


@pytest.mark.parametrize("space", ["object", "tangent"])
def test_mirrored_and_stretched_objects_use_the_inverse_transpose(scene, space):
    quad = add_quad("Quad")
    quad.scale = (-2, 1, 3)
    give_map(quad, color(X, Y, Z), 0.3, space=space)
    assert angle_between(read_bent(renderer([quad])), (-X / 2, Y, Z / 3)).max() < 0.3


def test_mirrored_uvs_turn_the_tangent_but_not_the_bitangent(scene):
    quad = add_quad("Quad", uvs=[(1 - u, v) for u, v in UNIT_UVS])
    give_map(quad, color(X, Y, Z), 0.3, space="tangent")
    assert angle_between(read_bent(renderer([quad])), (-X, Y, Z)).max() < 0.3


def test_the_back_of_a_face_is_lit_as_its_front_is(scene):
    quad = add_quad("Quad")
    quad.rotation_euler.x = np.pi
    give_map(quad, color(X, Y, Z), 0.3)
    assert angle_between(read_bent(renderer([quad])), (X, -Y, Z)).max() < 0.3


def add_halves(uvs):
    corners = [(x, y, 0) for y in (-0.5, 0.5) for x in (-0.5, 0, 0.5)]
    return add_mesh("Halves", corners, [(0, 1, 4, 3), (1, 2, 5, 4)], uvs)


def test_each_material_slot_has_its_own_map(scene):
    halves = add_halves(UNIT_UVS * 2)
    paint(halves), paint(halves)
    halves.data.polygons[1].material_index = 1
    store_maps(halves, [new_map(FLAT, 0.7, slots=(1,)), new_map(FLAT, 0.2, slots=(0,))])
    assert read_ao(renderer([halves]))[4] == pytest.approx([0.2] * 4 + [0.7] * 4, abs=0.004)


def test_a_mesh_that_lost_its_uv_layer_is_lit_as_open(scene):
    quad = add_quad("Quad")
    give_map(quad, FLAT, 0.3)
    quad.data.uv_layers[0].name = "Renamed"
    assert read_ao(renderer([quad])) == pytest.approx(1, abs=0.004)


@pytest.mark.parametrize(
    ("target", "value", "bent"),
    [("vertex", (*color(X, Y, Z), 0.3), (X, Y, Z)), ("vertex-occlusion", (0.7, 0.7, 0.7, 1), UP)],
)
def test_vertex_targets(scene, target, value, bent):
    quad = add_quad("Quad", uvs=None)
    quad.data.color_attributes.new("Baked", "FLOAT_COLOR", "CORNER").data.foreach_set("color", value * 4)
    store_maps(quad, [StoredMap(MapRecord(Encoding(), target, attribute="Baked"))])
    drawn = renderer([quad])
    assert read_ao(drawn) == pytest.approx(0.3, abs=0.004)
    assert angle_between(read_bent(drawn), bent).max() < 0.3
    per_vertex, per_pixel = (drawn.light(mode=mode) for mode in ("hemisphere-vertex", "hemisphere"))
    assert per_vertex == pytest.approx(per_pixel, abs=0.004)


def test_instances_of_a_baked_object_show_its_map_turned(scene):
    quad = add_quad("Quad")
    give_map(quad, color(X, Y, Z), 0.3)
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(quad)
    scene.collection.objects.unlink(quad)
    placed = bpy.data.objects.new("Placed", None)
    placed.instance_type, placed.instance_collection, placed.rotation_euler.z = "COLLECTION", kit, np.pi
    scene.collection.objects.link(placed)
    assert angle_between(read_bent(renderer([placed])), (-X, -Y, Z)).max() < 0.3


def test_hundreds_of_instances_each_stand_in_their_own_place(scene):
    places = [((x + 0.5) / 24 - 0.5, (y + 0.5) / 24 - 0.5, 0) for x in range(24) for y in range(x + 1)]
    scatter = add_mesh("Scatter", places, [])
    scatter.instance_type = "VERTS"
    leaf = add_quad("Leaf", size=1 / 48)
    leaf.parent = scatter
    covered = renderer([scatter, leaf], from_above(24)).light()[..., 3]
    assert np.array_equal(covered, np.triu(np.ones((24, 24))))


def test_base_color_normal_map_and_cutout(scene):
    quad = add_quad("Quad")
    shader = paint(quad)
    texels = np.tile([0.2, 0.4, 0.6, 1.0], (8, 8, 1))
    texels[:4, :, 3] = 0
    feed_image(shader.inputs["Base Color"], texels)
    feed_image(shader.inputs["Alpha"], texels, "Alpha")
    add_normal_map(shader, (X, Y, Z))
    light = renderer([quad], sun_rotation=90, sun_elevation=0, ambient_factor=0).light(mode="ambient-term")
    assert light[4:] == pytest.approx(np.tile([0.2 * X, 0.4 * X, 0.6 * X, 1], (4, 8, 1)), abs=0.004)
    assert not light[:4].any()


def test_vertex_colors_tint_a_material_that_uses_them(scene):
    quad = add_quad("Quad")
    shader = paint(quad)
    colors = quad.data.color_attributes
    colors.new("Tint", "FLOAT_COLOR", "POINT").data.foreach_set("color", (0.1, 0.5, 0.9, 1) * 4)
    colors.render_color_index = 0
    tint = shader.id_data.nodes.new("ShaderNodeVertexColor")
    shader.id_data.links.new(tint.outputs["Color"], shader.inputs["Base Color"])
    assert renderer([quad], ambient_factor=1).light(mode="ambient-term")[4, 4, :3] == pytest.approx(
        (0.1, 0.5, 0.9), abs=0.004
    )


def beside_a_wall(floor, folder=None, **options):
    """Bake a floor whose right edge meets a tall wall, and draw it."""
    add_box("Wall", (1, 400, 400), (1, 0, 0))
    bake([floor], BakeSettings(size=16, quality="draft", **options), folder)
    drawn = renderer([floor])
    assert read_ao(drawn).mean() == pytest.approx(0.5, abs=0.03)
    assert angle_between(read_bent(drawn).mean(axis=(0, 1)), (-2 / np.pi, 0, 1)) < 2


@pytest.mark.parametrize("file_format", ["png", "png16", "tga", "exr"])
def test_alpha_never_scales_the_direction_in_any_format(scene, tmp_path, file_format):
    beside_a_wall(add_quad("Floor"), tmp_path, format=file_format)


@pytest.mark.parametrize("packed", [False, True])
def test_udim_tiles(scene, tmp_path, packed):
    floor = add_halves([(u + tile, v) for tile in (0, 1) for u, v in UNIT_UVS])
    beside_a_wall(floor, None if packed else tmp_path, uv="UVMap")
    assert len(stored_maps(floor)[0].image.tiles) == 2


def test_vertex_colors_in_tangent_space_follow_the_render_uvs(scene):
    floor = add_quad("Floor", uvs=[(v, u) for u, v in UNIT_UVS])
    floor.data.uv_layers.active = floor.data.uv_layers.new(name="Other", do_init=False)
    beside_a_wall(floor, target="vertex", space="tangent")
    drawn = renderer([floor], sky_color="#ffffff", ground_color="#000000")
    per_vertex, per_pixel = (drawn.light(mode=mode) for mode in ("hemisphere-vertex", "hemisphere"))
    assert per_vertex == pytest.approx(per_pixel, abs=0.004)


@pytest.mark.parametrize("options", [{"space": "object"}, {"space": "tangent"}, {"target": "vertex"}])
def test_a_map_on_a_baked_mesh(scene, options):
    floor = add_mesh("Floor", [(0, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (0, 0.5, 0)], [range(4)])
    floor.modifiers.new("Mirror", "MIRROR")
    beside_a_wall(floor, **options)
    assert stored_maps(floor)[0].baked_mesh


@given(st.integers(0, 999), st.floats(-360, 360), st.floats(-90, 90), st.floats(-4, 4))
def test_the_camera_holds_every_point_and_wastes_little_room(seed, rotation, elevation, magnitude):
    points = (np.random.default_rng(seed).normal(size=(30, 3)) + 5) * 10**magnitude
    view = frame(points, direction_from(rotation, elevation), 64)
    clip = np.c_[points, np.ones(30)] @ np.array(view.matrix).T
    inside = np.abs(clip[:, :3] / clip[:, 3:])
    assert inside.max() < 1
    assert inside[:, :2].max() > 0.85
