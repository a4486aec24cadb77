"""Hair and points block what the tubes and spheres of a render would."""

import bpy
import numpy as np
import pytest
from directional_ao import check
from directional_ao.bake_scripts.blender.data.arrays import read_pixels, read_positions
from directional_ao.bake_scripts.blender.data.scratch import Scratch
from directional_ao.bake_scripts.blender.scene.snapshot import take_snapshots
from support.baking import bake_map, trace_points
from support.plans import textured_material
from support.scenes import UP, add_mesh, add_quad


def add_points(positions, radius):
    obj = add_mesh("Points", positions, [])
    tree = bpy.data.node_groups.new("Points", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    start, points, end = map(
        tree.nodes.new, ["NodeGroupInput", "GeometryNodeMeshToPoints", "NodeGroupOutput"]
    )
    points.inputs["Radius"].default_value = radius
    tree.links.new(start.outputs[0], points.inputs[0])
    tree.links.new(points.outputs[0], end.inputs[0])
    obj.modifiers.new("Points", "NODES").node_group = tree


def add_hair(strands, radius):
    """`strands` is (strands, points, 3)."""
    hair = bpy.data.hair_curves.new("Hair")
    hair.add_curves([len(strand) for strand in strands])
    hair.attributes["position"].data.foreach_set("vector", np.float32(strands).ravel())
    hair.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [radius] * len(hair.points))
    obj = bpy.data.objects.new("Hair", hair)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def blocked(height=0):
    return 1 - trace_points((0, 0, height), UP, rays=16384)[0][0]


def test_a_point_overhead_blocks_the_square_of_its_radius_over_its_height(scene):
    add_quad("Floor")
    add_points([(0, 0, 2)], 1)
    assert blocked() == pytest.approx(1 / 4, abs=0.01)


def test_a_dome_of_many_points_blocks_the_sum_of_their_discs(scene):
    add_quad("Floor")
    count, radius = 2000, 0.15
    heights, turns = (np.arange(count) + 0.5) / count, np.arange(count) * np.pi * (3 - 5**0.5)
    rings = np.sqrt(1 - heights**2)
    add_points(10 * np.c_[rings * np.cos(turns), rings * np.sin(turns), heights], radius)
    assert blocked() == pytest.approx(count * (radius / 10) ** 2 / 2, rel=0.1)


def test_endless_hairs_block_their_radius_times_their_cosine_over_their_distance(scene):
    floor = add_quad("Floor")
    angles = np.linspace(-1.2, 1.2, 12)
    hair = add_hair([[(np.sin(a), y, np.cos(a)) for y in (-50, 0, 50)] for a in angles], 0.03)
    assert blocked() == pytest.approx(0.03 * np.cos(angles).sum(), rel=0.1)
    assert check([floor]).headline.endswith("146 triangles.")
    hair.hide_render = True
    assert blocked() == pytest.approx(0, abs=0.005)


@pytest.mark.parametrize("children", ["NONE", "INTERPOLATED"])
def test_particle_hair_blocks_as_much_as_in_cycles(scene, children):
    floor = add_quad("Floor", location=(3, 0, 1))
    settings = floor.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.hair_length, settings.child_type = "HAIR", 0.3, children
    settings.count, settings.rendered_child_count = 400 if children == "NONE" else 40, 10
    expected = cycles_ao(floor)
    assert expected < 0.8
    assert bake_map(floor).ao.mean() == pytest.approx(expected, abs=0.04)


def cycles_ao(obj):
    """The mean of Blender's own AO bake."""
    scene, image = bpy.context.scene, bpy.data.images.new("AO", 16, 16, float_buffer=True)
    obj.data.materials.append(textured_material("Paint", image))
    scene.render.engine, scene.cycles.samples, scene.world = "CYCLES", 64, bpy.data.worlds.new("World")
    with bpy.context.temp_override(object=obj, active_object=obj, selected_objects=[obj]):
        bpy.ops.object.bake(type="AO")
    return read_pixels(image)[..., 0].mean()


def test_hair_that_is_not_grown_and_bare_curves_block_nothing(scene):
    floor, scalp = add_quad("Floor"), add_quad("Scalp", location=(0, 0, -1))
    settings = scalp.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.hair_length, settings.child_type = "HAIR", 0.3, "SIMPLE"
    settings.count, settings.rendered_child_count, settings.child_length = 10, 10, 0.5
    bpy.ops.curve.primitive_bezier_circle_add()
    with Scratch() as scratch:
        snapshots = take_snapshots([floor, scalp, bpy.context.object], scratch, blockers=True)
        (hair,) = (each for snapshot in snapshots.values() for each in snapshot.blockers)
        assert read_positions(hair.mesh)[:, 2].max() < 0.2
