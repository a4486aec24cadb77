"""What sparse probes could lose: thin things, thin islands, contact edges and seams."""

import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.core.common.errors import DiraoError
from support.baking import bake_all, bake_map, bilinear, split, trace_points
from support.scenes import UNIT_UVS, UP, add_box, add_mesh, add_quad, angle_between
from support.shapes import add_corner_scene, add_wall

SQUARE = np.array(UNIT_UVS, float)


def add_squares(name, centres, uv_boxes):
    """Unit squares in one mesh, each mapped onto a (left, bottom, width, height) box."""
    vertices = [(*(corner - 0.5 + centre[:2]), centre[2]) for centre in centres for corner in SQUARE]
    uvs = [box[:2] + corner * box[2:] for box in np.array(uv_boxes, float) for corner in SQUARE]
    return add_mesh(name, vertices, np.arange(len(vertices)).reshape(-1, 4), uvs)


@pytest.mark.parametrize("height", [0.001, 0.03])
def test_a_millimetre_pin_on_a_metre_floor_keeps_its_contact_shadow(scene, height):
    # The corner of such a floor at 2048 px, with the pin as far from the lattice as it can be.
    floor = add_squares("Floor", [(0.5, 0.5, 0)], [(0, 0, 0.1, 0.1)])
    floor.scale = (0.1,) * 3
    centre = 100.5 / 2048
    add_box("Pin", (0.001, 0.001, height), (centre, centre, height / 2))
    ao = bake_map(floor, size=2048, uv="UVMap", format="tga").ao
    beside = np.array([(2, 0), (-2, 0), (0, 2), (0, -2)])
    truth = trace_points(np.c_[centre + beside / 2048, np.zeros(4)], UP)[0]
    assert truth.max() < 0.9
    assert ao[tuple(100 + beside.T)].mean() == pytest.approx(truth.mean(), abs=0.04)


def test_refinement_matches_tracing_every_point(scene):
    floor, box = add_corner_scene()
    box.location.z, box.rotation_euler.z = 0.15, 0.3
    report, (pixels,) = bake_all([floor], size=1024)
    x, y = np.random.default_rng(0).integers(0, 1024, (2, 1500))
    ao, moment = trace_points(np.c_[(x + 0.5) / 1024 - 0.5, (y + 0.5) / 1024 - 0.5, 0 * x], UP, rays=1024)
    baked = split(pixels[y, x])
    assert np.quantile(np.abs(baked.ao - ao)[ao > 0], 0.99) < 0.02
    assert np.sqrt(np.mean(angle_between(baked.bent, moment)[ao > 0.1] ** 2)) < 1.5
    assert report.maps[0].rays < 1024**2 * 64 / 6


def add_room(name, size, location):
    """Its faces point inwards, so what it holds is shut in, not buried."""
    room = add_box(name, size, location)
    room.data.flip_normals()
    return room


@pytest.mark.parametrize(("open_share", "low", "high"), [(0.5, 0.47, 0.53), (0.45, 0.22, 0.42)])
def test_the_edge_of_a_real_shadow_is_anti_aliased(scene, open_share, low, high):
    floor = add_quad("Floor")
    add_quad("Lid", size=4, location=(2 + open_share / 16, 0, 5e-4)).data.flip_normals()
    row = bake_map(floor, quality="final").ao[4:12].mean(axis=0)
    assert row[[7, 9]] == pytest.approx([1, 0], abs=0.02)
    assert low < row[8] < high  # how Cycles spreads rays over a pixel depends on its version


@pytest.mark.parametrize("size", [64, 1024])
@pytest.mark.parametrize("options", [{}, {"distance": 0.5}, {"distance": 0.7, "falloff": "smooth"}])
def test_a_column_leaves_no_dark_stitch_on_the_floor(scene, size, options):
    floor = add_quad("Floor")
    add_box("Column", (0.3, 0.3, 1), (0.01, 0.02, 0.4)).rotation_euler.z = 0.3
    ao = bake_map(floor, size=size, **options).ao
    assert ao.min() > 0.25
    assert np.mean(ao < 0.4) < 2e-5  # a probe may straddle the column's side


@pytest.mark.parametrize("size", [64, 1024])
@pytest.mark.parametrize(("height", "expected"), [(0.1, 0.0005), (1, 0.05)])
def test_shade_under_a_single_sided_roof_is_real(scene, size, height, expected):
    floor = add_quad("Floor")
    add_quad("Roof", size=8, location=(0, 0, height))
    assert bake_map(floor, size=size).ao.mean() == pytest.approx(expected, rel=0.1, abs=0.0005)


@pytest.mark.parametrize("options", [{}, {"quality": "draft"}, {"distance": 30}])
def test_a_single_sided_house_with_a_small_window_is_dark_inside(scene, options):
    ground = add_quad("Ground", size=20)
    ring = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    back, front, window = (
        [(x, y * half, 1.4 + z * half * 0.75) for y, z in ring] for x, half in ((-2, 2), (2, 2), (2, 0.12))
    )
    sides = [
        (start + i, start + (i + 1) % 4, start + 4 + (i + 1) % 4, start + 4 + i)
        for start in (0, 4)
        for i in range(4)
    ]
    add_mesh("House", back + front + window, [(3, 2, 1, 0), *sides])
    assert bake_map(ground, size=1024, **options).ao[413:611, 413:611].max() < 0.06


def test_a_floor_inside_a_box_keeps_its_shading_under_a_distance(scene):
    floor = add_quad("Floor", size=3.99)
    add_box("Room", (4, 4, 4))
    ao = bake_map(floor, size=64, distance=1).ao
    assert ao[0, 0] < 0.35 < ao[0, 32] < 0.6 < ao[32, 32]


def test_a_buried_face_is_padding_unless_its_whole_piece_is_shut_in(scene):
    post = add_box("Post")
    add_box("Ground", (9, 9, 1), (0, 0, -0.9))
    assert bake_map(post, size=128).ao.min() > 0.4
    add_box("Vault", (3, 3, 3))
    assert bake_map(post, size=128).ao.max() == 0


def test_a_few_strays_outside_the_map_are_left_out_of_a_forced_layer(scene):
    floor = add_squares("Floors", [(0, 0, 0), (500, 0, 0)], [(0, 0, 1, 1), (-0.8, 0.2, 0.5, 0.5)])
    for vertex in floor.data.vertices[:4]:
        vertex.co *= 7
    add_room("Room", (3, 3, 3), (500, 0, 0))
    report, (pixels,) = bake_all([floor], uv="UVMap")
    assert split(pixels).ao.min() > 0.99
    assert report.warnings[0].startswith('"Floors": 2% of UV layer "UVMap" lies outside 0-1.')


def test_an_island_thinner_than_a_texel_gets_its_own_values(scene):
    boxes = [(0, 0, 0.4, 1), (10.1 / 16, 0, 0.2 / 16, 1)]
    floor = add_squares("Floors", [(0, 0, 0), (500, 0, 0)], boxes)
    add_box("Room", (3, 3, 3), (500, 0, 0))
    ao = bake_map(floor, uv="UVMap").ao
    assert ao[:, :6].min() > 0.99
    assert ao[:, 10].max() < 0.01


def test_no_light_leaks_between_rooms_whose_floors_touch_in_the_map(scene):
    floor = add_squares(
        "Floors", [(-0.5005, 0, 0), (0.5005, 0, 0)], [(0, 0, 0.49, 0.25), (0.49, 0, 0.49, 0.25)]
    )
    add_box("Sealed", (1.001, 1.001, 1), (-0.5005, 0, 0.499))
    open_room = add_box("Open", (1.001, 1.001, 1), (0.5006, 0, 0.499))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    bpy.ops.object.mode_set(mode="OBJECT")
    max(open_room.data.polygons, key=lambda face: face.center.z).select = True
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.delete(type="ONLY_FACE")
    bpy.ops.object.mode_set(mode="OBJECT")
    ao = bake_map(floor, size=1024, uv="UVMap").ao[:256]
    assert ao[:, :502].max() < 0.002
    assert ao[:, 502:1003].min() > 0.05


@pytest.mark.parametrize("place", [0.0123, 0.0133, 0.0143])
def test_one_floor_under_a_thin_wall_leaks_no_light_into_the_sealed_side(scene, place):
    floor = add_squares("Floor", [(0, 0, 0)], [(0, 0, 1, 1 / 16)])
    add_box("Outside", (1, 2, 1), (-0.5 + place, 0, 0.499))
    add_room("Inside", (0.9999, 1.9, 0.9999), (-0.5 + place, 0, 0.499))
    ao = bake_map(floor, size=1024, uv="UVMap").ao[:64]
    wall = int((0.5 + place) * 1024)
    assert ao[:, :wall].max() < 0.002
    assert ao[:, wall + 1 :].mean(axis=0).min() > 0.45


def test_a_face_duplicated_in_place_is_not_black(scene):
    floor = add_squares("Floor", [(0, 0, 0), (0, 0, 0)], [(0, 0, 0.5, 1), (0.5, 0, 0.5, 1)])
    floor.rotation_euler = (0.3, 0.7, 1.1)
    assert bake_map(floor).ao.min() > 0.99


def test_stacked_faces_are_averaged_on_a_forced_layer(scene):
    floor = add_squares("Floors", [(0, 0, 0), (500, 0, 0)], [(0, 0, 1, 1)] * 2)
    room = add_room("Room", (3, 3, 3), (500, 0, 0))
    assert bake_map(floor, uv="UVMap").ao == pytest.approx(0.5, abs=0.01)
    room.data.flip_normals()  # now a solid, so the second floor is buried
    assert bake_map(floor, uv="UVMap").ao == pytest.approx(1, abs=0.01)


def test_a_stack_too_deep_to_average_is_refused(scene):
    cards = add_squares("Cards", [(2 * i, 0, 0) for i in range(40)], [(0, 0, 1, 1)] * 40)
    with pytest.raises(DiraoError, match=r'"Cards".*stacked 40 deep'):
        bake_map(cards, uv="UVMap", size=2048)


def test_padding_leaves_no_background_in_any_mip_level(scene):
    floor = add_squares("Floor", [(0, 0, 0)], [(0.7, 0.1, 0.1, 0.1)])
    add_wall()
    baked = bake_map(floor, size="100x60", uv="UVMap", quality="final")
    assert baked.ao == pytest.approx(0.5, abs=0.02)
    assert angle_between(baked.bent, (-2 / np.pi, 0, 1)).max() < 2


@pytest.mark.parametrize("space", ["object", "tangent"])
def test_both_sides_of_a_seam_agree_under_bilinear_filtering(scene, space):
    along = np.linspace(0.02, 0.98, 200)[:, None]
    turn = np.array([[np.cos(0.5), np.sin(0.5)], [-np.sin(0.5), np.cos(0.5)]])
    left, right = SQUARE * 0.4 + 0.05, (SQUARE - 0.5) @ turn * 0.27 + 0.73
    vertices = [(x, y, 0) for y in (0, 1) for x in (-1, 0, 1)]
    floor = add_mesh("Floor", vertices, [(0, 1, 4, 3), (1, 2, 5, 4)], np.r_[left, right])
    add_box("Box", (0.5, 0.3, 0.3), (0.3, 0.5, 0.22))
    pixels = bake_all([floor], size=64, space=space, uv="UVMap", quality="draft")[1][0]
    one = split(bilinear(pixels, left[1] + (left[2] - left[1]) * along))
    other = split(bilinear(pixels, right[0] + (right[3] - right[0]) * along))
    if space == "tangent":
        other.bent[:, :2] = other.bent[:, :2] @ turn.T
    assert np.ptp(one.ao) > 0.2
    assert np.abs(one.ao - other.ao).max() < 0.01
    assert angle_between(one.bent, other.bent).max() < 1.5
