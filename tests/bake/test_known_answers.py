import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.bake.tracer.skies import RayLimit
from support.baking import bake_all, bake_map, split, trace_points
from support.scenes import UP, add_box, add_quad, angle_between
from support.shapes import add_ceiling, add_wall, add_well

AWAY_FROM_THE_WALL = (-2 / (3 * np.pi), 0, 1 / 3)


def assert_uniform(baked, ao, direction):
    assert baked.ao.mean() == pytest.approx(ao, abs=0.003)
    assert np.abs(baked.ao - ao).max() < 0.01
    assert np.quantile(angle_between(baked.bent, direction), 0.99) < 1


def test_an_open_surface_is_exactly_open(scene):
    baked = bake_map(add_quad("Floor"))
    assert baked.ao == pytest.approx(1, abs=1e-5)
    assert angle_between(baked.bent, UP).max() < 0.01


@pytest.mark.parametrize("half_angle", [30, 60])
def test_an_open_cone_gives_its_sine_squared(scene, half_angle):
    floor, angle = add_quad("Floor", 0.1), np.radians(half_angle)
    add_well(half_angle)
    assert_uniform(bake_map(floor, quality="final"), np.sin(angle) ** 2, UP)
    assert trace_points((0, 0, 0), UP)[1][0] == pytest.approx(
        (0, 0, 2 / 3 * (1 - np.cos(angle) ** 3)), abs=0.003
    )


def test_a_floor_beside_a_wall_sees_half_the_sky(scene):
    floor = add_quad("Floor")
    add_wall()
    assert angle_between(AWAY_FROM_THE_WALL, UP) == pytest.approx(32.5, abs=0.05)
    assert_uniform(bake_map(floor, quality="final"), 0.5, AWAY_FROM_THE_WALL)
    assert trace_points((0, 0, 0), UP)[1][0] == pytest.approx(AWAY_FROM_THE_WALL, abs=0.003)


def test_default_quality_holds_the_wall_within_its_noise(scene):
    floor = add_quad("Floor")
    add_wall()
    baked = bake_map(floor, size=64)
    assert np.sqrt(np.mean((baked.ao - 0.5) ** 2)) < 0.01
    assert np.sqrt(np.mean(angle_between(baked.bent, AWAY_FROM_THE_WALL) ** 2)) < 1


@pytest.mark.parametrize(("falloff", "ao", "moment"), [("none", 0.25, 0.0833), ("linear", 0.75, 0.4583)])
def test_a_ceiling_counts_within_the_distance(scene, falloff, ao, moment):
    floor = add_quad("Floor")
    add_ceiling(0.5)
    add_ceiling(0.7)  # hidden behind the first, so it must change nothing
    assert_uniform(bake_map(floor, quality="final", distance=1, falloff=falloff), ao, UP)
    assert trace_points((0, 0, 0), UP, ray_limit=RayLimit(1, falloff))[1][0] == pytest.approx(
        (0, 0, moment), abs=0.003
    )


def test_smooth_falloff_is_the_smoothstep_of_the_distance(scene):
    floor = add_quad("Floor")
    add_ceiling(0.5)
    share = np.minimum(0.5 / np.sqrt(np.linspace(0.0005, 0.9995, 1000)), 1)
    expected = np.mean(share**2 * (3 - 2 * share))
    assert bake_map(floor, distance=1, falloff="smooth").ao.mean() == pytest.approx(expected, abs=0.005)


def test_a_relative_distance_is_a_share_of_the_diagonal(scene):
    floor = add_quad("Floor", 2 / np.sqrt(2))
    add_ceiling(0.5)
    assert bake_map(floor, distance="50%").ao.mean() == pytest.approx(0.25, abs=0.005)


def test_a_smooth_shaded_cube_is_open_everywhere(scene):
    cube = add_box("Cube")
    cube.data.shade_smooth()
    baked = bake_map(cube, size=64, space="tangent")
    assert baked.ao.min() > 0.999
    assert angle_between(baked.bent, UP).max() < 1


def test_a_face_keeps_its_side_where_its_normals_dip_below_it(scene):
    floor = add_quad("Floor")
    floor.data.normals_split_custom_set_from_vertices([(0.98, 0, -0.2)] * 4)
    add_box("Ground", (9, 9, 1), (0, 0, -0.6))
    assert bake_map(floor).ao.min() > 0.999


def test_a_face_wound_against_its_normals_is_baked_on_their_side(scene):
    floor = add_quad("Floor")
    floor.data.flip_normals()
    floor.data.normals_split_custom_set_from_vertices([UP] * 4)
    add_box("Ground", (9, 9, 1), (0, 0, -0.6))
    assert bake_map(floor).ao.min() > 0.999


def test_a_closed_interior_is_black_and_keeps_its_normal(scene):
    floor = add_quad("Floor")
    add_box("Room", (3, 3, 3))
    baked = bake_map(floor)
    assert baked.ao.max() < 1e-5
    assert angle_between(baked.bent, UP).max() < 0.01


def test_an_interior_gets_a_distance_by_default_and_an_exterior_none(scene):
    room = add_box("Room", (4, 4, 3))
    assert bake_all([room], distance="auto")[0].maps[0].record.distance is None
    room.data.flip_normals()
    report, (pixels,) = bake_all([room], distance="auto", size=64)
    assert f"{report.maps[0].record.distance:g}" in report.notes[-1]
    assert split(pixels).ao.max() > 0.9
    assert split(pixels).ao.min() < 0.5


def test_ignoring_backfaces_opens_a_buried_floor_but_not_a_covered_one(scene):
    floor, room = add_quad("Floor"), add_box("Room", (3, 3, 3))
    assert bake_map(floor, ignore_backfaces=True).ao.min() > 0.999
    room.scale.x = -1
    assert bake_map(floor, ignore_backfaces=True).ao.min() > 0.999
    room.data.flip_normals()
    assert bake_map(floor, ignore_backfaces=True).ao.max() < 0.001


def test_a_tilted_normal_counts_only_the_rays_above_its_face(scene):
    add_quad("Floor")
    add_wall()
    tilted = np.array([-1, 0, 1]) / np.sqrt(2)
    # Of the lune above the floor, from -45 to 90 degrees about the normal, the wall takes 45 to 90.
    expected = 2 * np.sin(np.pi / 4) / (1 + np.sin(np.pi / 4))
    assert trace_points((0, 0, 0), tilted, UP)[0][0] == pytest.approx(expected, abs=0.005)


def test_no_scene_setting_changes_the_result(scene):
    floor, wall = add_quad("Floor"), add_wall()
    plain = bake_map(floor)
    scene.render.engine = "CYCLES"
    scene.cycles.film_exposure, scene.cycles.sample_clamp_direct, scene.cycles.time_limit = 3, 0.1, 0.001
    scene.cycles.use_fast_gi, scene.cycles.seed, scene.view_settings.exposure = True, 7, 2
    scene.render.bake.use_selected_to_active, scene.render.bake.target = True, "VERTEX_COLORS"
    scene.render.bake.use_pass_direct = False
    bpy.context.view_layer.material_override = bpy.data.materials.new("Override")
    bpy.ops.object.light_add(type="SUN")
    wall.is_holdout = floor.is_shadow_catcher = True
    wall.visible_diffuse = False
    assert np.array_equal(bake_map(floor).bent, plain.bent)


@pytest.mark.parametrize(("opening", "is_interior"), [("door", True), ("roof", False), ("none", True)])
def test_a_house_counts_as_an_interior_if_it_has_a_roof(scene, opening, is_interior):
    parts = [add_box("Floor", (8, 8, 0.1)), add_box("Back", (8, 0.1, 3), (0, 4, 1.5))]
    parts += [add_box("Side", (0.1, 8, 3), (x, 0, 1.5)) for x in (-4, 4)]
    parts += [add_box("Front", (5 if opening == "door" else 8, 0.1, 3), (0, -4, 1.5))]
    parts += [add_box("Roof", (8, 8, 0.1), (0, 0, 3))] if opening != "roof" else []
    report = bake_all(parts, distance="auto", texture_set="atlas", quality="draft")[0]
    assert (report.maps[0].record.distance is not None) == is_interior


def test_a_dim_wall_gets_no_black_spots(scene):
    floor = add_quad("Floor", 0.1)
    add_well(13)
    ao = bake_map(floor, size=64).ao
    assert ao.mean() == pytest.approx(np.sin(np.radians(13)) ** 2, abs=0.003)
    assert ao.min() > 0.025
