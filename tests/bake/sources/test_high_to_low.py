import bpy
import directional_ao
import numpy as np
import pytest
from directional_ao.bake_scripts.bake.plan.high_low_pairs import pairs_by_name
from directional_ao.bake_scripts.blender.data.arrays import read
from directional_ao.bake_scripts.core.common.errors import DiraoError
from support.baking import PLAIN, bake_all, bake_map, split
from support.grooves import clear_of_creases, groove_answer, groove_heights
from support.scenes import UNIT_UVS, UP, add_box, add_mesh, add_quad, angle_between
from support.shapes import add_normal_map

PERIOD, DEPTH = 0.25, 0.125


def add_grooves(name, z=0.2):
    xs = np.arange(-8, 9) * PERIOD / 2
    vertices = [(x, y, z + groove_heights(x, PERIOD, DEPTH)) for x in xs for y in (-5, 5)]
    return add_mesh(name, vertices, [(i, i + 2, i + 3, i + 1) for i in range(0, len(vertices) - 2, 2)])


def add_slope(name, lean, location, size=1.2):
    slope = add_quad(name, size, location)
    slope.rotation_euler.y = lean
    return slope


def leaning(angle):
    return np.sin(angle), 0, np.cos(angle)


@pytest.mark.parametrize("space", ["object", "tangent"])
def test_a_quad_under_grooves_gets_the_grooves_known_answer(scene, space):
    low = add_quad("Plate_low")
    add_grooves("Plate_high")
    baked = bake_map(low, size="64x8", quality="final", space=space)
    ao, moment = groove_answer((np.arange(64) + 0.5) / 64, PERIOD, DEPTH)
    assert np.abs(baked.ao - ao).max() < 0.02
    assert angle_between(baked.bent, moment).max() < 3


def test_the_grooves_answer_is_right_at_its_ends():
    ao, moment = groove_answer(np.array([1e-9, PERIOD / 2 - 1e-9]), PERIOD, DEPTH)
    assert ao == pytest.approx([(1 + np.sqrt(0.5)) / 2, 0.5])  # the bottom is a floor beside a wall
    assert angle_between(moment[1], UP) == pytest.approx(45 - 32.5, abs=0.1)
    assert not clear_of_creases(PERIOD / 2, PERIOD, 0.01)


def test_names_pair_in_any_case_with_several_high_parts(scene):
    names = [
        "Axe_LOW",
        "axe_high",
        "Axe_High_bolt",
        "AXE_high.001",
        "Axe_cage",
        "Lone_low",
        "Axe_highway",
        "Glow",
    ]
    axe, *highs, cage = [add_quad(name) for name in names][:5]
    ((low, pair),) = pairs_by_name().items()
    assert (low, set(pair.highs), pair.cage) == (axe, set(highs), cage)


def test_two_caged_sets_in_one_atlas_show_no_cross_talk(scene):
    for index, (name, lean) in enumerate([("A", 0.2), ("B", -0.2)]):
        # Each high mesh reaches under the other's cage, and over the other high mesh.
        x, uvs = index - 0.5, np.array(UNIT_UVS) * (0.5, 1) + (index / 2, 0)
        add_quad(f"{name}_low", location=(x, 0, 0), uvs=uvs)
        add_slope(f"{name}_high", -lean, (x, 0, 0), size=3)
        add_quad(f"{name}_cage", location=(x, 0, 0.6))
    report, (pixels,) = bake_all(list(scene.objects), texture_set="atlas", uv="UVMap", occluders="self")
    baked = split(pixels)
    assert [entry.name for entry in report.maps[0].objects] == ["A_low", "B_low"]
    assert baked.ao.min() > 0.99
    assert angle_between(baked.bent[:, :8], leaning(-0.2)).max() < 0.5
    assert angle_between(baked.bent[:, 8:], leaning(0.2)).max() < 0.5
    together = split(bake_all(list(scene.objects), texture_set="atlas", uv="UVMap")[1][0])
    assert together.ao.max() < 0.7


def test_low_meshes_and_cages_darken_nothing_and_a_hidden_high_mesh_does(scene):
    floor = add_quad("Floor")
    add_box("Rock_low", (3, 3, 3))
    add_box("Rock_cage", (4, 4, 4))
    high = add_box("Rock_high", (3, 3, 3), (0, 0, -2))
    assert bake_map(floor).ao.min() > 0.99
    high.location.z, high.hide_render = 0, True
    assert bake_map(floor).ao.max() < 0.01


def test_a_cage_counts_with_its_modifiers(scene):
    low, cage = add_quad("Plate_low"), add_quad("Plate_cage")
    add_slope("Plate_high", 0.1, (0, 0, 0.3))
    add_slope("Plate_high_lid", -0.1, (0, 0, 0.9))
    push = cage.modifiers.new("Push", "DISPLACE")
    push.mid_level, push.strength = 0, 0.5
    assert angle_between(bake_map(low, distance=0.01).bent, leaning(0.1)).max() < 0.5
    cage.modifiers.new("Divide", "SUBSURF")
    with pytest.raises(DiraoError, match=r'"Plate_cage" has \d+ vertices'):
        bake_map(low)


def test_selection_pairs_the_first_object_with_the_rest(scene):
    objects = [add_quad("Game"), add_slope("Sculpt", 0.3, (0, 0, 0))]
    add_normal_map(objects[0], [[(0, 0.6, 0.8)]])  # made from the sculpt, so it must not count again
    (pixels,) = bake_all(objects, pairing="selection")[1]
    assert angle_between(split(pixels).bent, leaning(0.3)).max() < 0.5


def test_missed_texels_are_filled_and_counted(scene):
    low = add_quad("Plate_low")
    add_slope("Plate_high", 0.2, (0.6, 0, 0), size=1.2 / np.cos(0.2))
    report, (pixels,) = bake_all([low])
    assert "128 of 256 texels" in report.warnings[0]
    assert angle_between(split(pixels).bent, leaning(0.2)).max() < 0.5
    bpy.data.objects["Plate_high"].location.z = 5
    with pytest.raises(DiraoError, match=r'"Plate_low".*projection distance'):
        bake_map(low, projection_distance=0.5)


def test_hard_edges_leave_no_gaps_in_the_projection(scene):
    low = add_box("Ball_low")
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=4, radius=0.7)
    bpy.ops.object.shade_smooth()
    bpy.context.object.name = "Ball_high"
    report, (pixels,) = bake_all([low], size=64)
    diagonals = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    assert not report.warnings
    assert split(pixels).ao.min() > 0.99
    assert angle_between(split(pixels).bent.reshape(-1, 1, 3), diagonals).min(axis=0).max() < 4


def test_a_measured_distance_does_not_reach_across_to_the_next_finger(scene):
    def two_plates(name, gap, uvs=None):
        square = [(x - 0.5, y - 0.5) for x, y in UNIT_UVS]
        vertices = [(*xy, z) for z in (0, gap, gap + 0.02) for xy in square]
        return add_mesh(name, vertices, [(0, 1, 2, 3), (7, 6, 5, 4), (8, 9, 10, 11)], uvs)

    uvs = [(u, (v + row) / 4) for row in (0, 1.5, 3) for u, v in UNIT_UVS]
    low = two_plates("Hand_low", 0.1, uvs)
    two_plates("Hand_high", 0.1)
    add_quad("Hand_high_wart", 0.1, (3, 0, 0.5))
    assert bake_map(low, uv="UVMap").ao[1:3, 6:10].max() < 0.2


def test_vertices_are_baked_from_the_high_mesh_too(scene):
    low = add_quad("Plate_low")
    add_slope("Plate_high", 0.3, (0, 0, 0))
    directional_ao.bake([low], directional_ao.BakeSettings(**PLAIN, target="vertex"))
    baked = split(read(low.data.color_attributes[0].data, "color", 4))
    assert angle_between(baked.bent, leaning(0.3)).max() < 0.5
