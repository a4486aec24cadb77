import bpy
import numpy as np
import pytest
from directional_ao import BakeSettings, DiraoError
from directional_ao.bake_scripts.bake.plan.planner import plan_bake
from support.plans import (
    add_collection,
    add_duplicate,
    add_instancer,
    add_quads,
    add_rig,
    enter_edit_mode,
    file_state,
    planned,
    world_points,
)
from support.scenes import add_box, add_quad


def test_modifiers_count_at_render_level_whatever_simplify_says(scene):
    box = add_box("Box")
    subdivision = box.modifiers.new("Subdivision", "SUBSURF")
    subdivision.levels, subdivision.render_levels, subdivision.show_viewport = 0, 2, False
    box.modifiers.new("Array", "ARRAY").show_render = False
    scene.render.use_simplify, scene.render.simplify_subdivision_render = True, 0
    assert len(planned([box]).receiver.part.vertices) == 12 * 16


def test_only_what_a_render_shows_occludes(scene):
    floor = add_quad("Floor")
    add_box("Hidden in the viewport").hide_viewport = True
    add_box("Disabled").hide_render = True
    cutter = add_box("Cutter")
    cutter.visible_camera = cutter.visible_diffuse = cutter.visible_shadow = False
    add_collection("Off", add_box("In a disabled collection")).hide_render = True
    add_collection("Excluded", add_box("In an excluded collection"))
    bpy.context.view_layer.layer_collection.children["Excluded"].exclude = True
    assert planned([floor]).occluders == [{"Floor", "Hidden in the viewport"}]


def test_instances_and_text_occlude(scene):
    floor = add_quad("Floor")
    kit = add_collection("Kit", add_box("Crate", location=(0, 0, 1)), in_scene=False)
    for x in (2, 5):
        add_instancer("Crates", kit).location.x = x
    bpy.ops.object.text_add()
    with plan_bake([floor], BakeSettings()) as plan:
        found = {
            each.name: each.matrices[:, :3, 3].tolist() for each in plan.occluder_groups[0].occluders.members
        }
    assert found == {"Floor": [[0, 0, 0]], "Crate": [[2, 0, 1], [5, 0, 1]], "Text": [[0, 0, 0]]}


def test_the_pose_and_the_frame_count(scene):
    quad = add_quad("Quad")
    bone = add_rig(quad).pose.bones[0]
    for frame, height in ((1, 0), (10, 3)):
        bone.location.y = height
        bone.keyframe_insert("location", frame=frame)
    scene.frame_set(10)
    result = planned([quad], pose="current")
    assert world_points(result.receiver.part)[:, 2] == pytest.approx([3] * 4)
    assert result.maps[0].encoding.space == "tangent"


def test_a_rigid_body_is_where_it_fell_and_stays_there(scene):
    box = add_box("Box")
    bpy.ops.rigidbody.object_add()
    for frame in range(1, 26):
        scene.frame_set(frame)
    before = file_state()
    assert planned([box]).receiver.part.matrix[2, 3] == pytest.approx(-9.81 / 2, abs=0.1)
    assert file_state() == before
    assert box.matrix_world.translation.z == pytest.approx(-9.81 / 2, abs=0.1)
    assert not scene.rigidbody_world.point_cache.is_outdated


def test_a_background_scene_occludes(scene):
    floor, backdrop = add_quad("Floor"), bpy.data.scenes.new("Backdrop")
    backdrop.collection.children.link(add_collection("Hills", add_box("Hill"), in_scene=False))
    scene.background_set = backdrop
    assert planned([floor]).occluders == [{"Floor", "Hill"}]


def test_metaballs_are_baked_as_the_shape_that_they_melt_into(scene):
    for x in (0, 2):
        bpy.ops.object.metaball_add(location=(x, 0, 0))
    assert world_points(planned([scene.objects["Mball"]], occluders="self").receiver.part)[:, 0].max() > 3


def test_a_material_on_the_object_overrides_the_meshes(scene):
    first = add_quad("First")
    first.data.materials.append(bpy.data.materials.new("Shared"))
    slot = add_duplicate(first, 2).material_slots[0]
    slot.link = "OBJECT"
    slot.material = bpy.data.materials.new("Own")
    with plan_bake([first], BakeSettings()) as plan:
        materials = [each.mesh.materials[0] for each in plan.occluder_groups[0].occluders.members]
        assert materials == [bpy.data.materials["Shared"], bpy.data.materials["Own"]]


def test_edit_mode_bakes_the_edits_and_stays_on(scene):
    quad = add_quad("Quad")
    quad.modifiers.new("Array", "ARRAY").show_in_editmode = False
    enter_edit_mode(quad)
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.extrude_region_move(TRANSFORM_OT_translate={"value": (0, 0, 2)})
    before = file_state()
    result = planned([quad])
    assert np.ptp(world_points(result.receiver.part), axis=0) == pytest.approx([2, 1, 2])
    assert file_state() == before


@pytest.mark.parametrize("options", [{}, {"ground": True, "texture_set": "atlas"}, {"target": "vertex"}])
def test_planning_leaves_the_file_as_it_was(scene, options):
    stacked, smooth, keyed = (
        add_quads("Stacked", [(0, 0)] * 2),
        add_quad("Smooth", uvs=None),
        add_box("Keyed"),
    )
    smooth.modifiers.new("Subdivision", "SUBSURF")
    keyed.shape_key_add()
    keyed.hide_render = True
    before = file_state()
    with pytest.raises(KeyboardInterrupt), plan_bake([stacked, smooth, keyed], BakeSettings(**options)):
        raise KeyboardInterrupt
    assert file_state() == before


def test_nan_vertices_are_refused_by_name(scene):
    floor = add_quad("Floor")
    add_box("Broken").data.vertices[0].co.x = np.nan
    before = file_state()
    with pytest.raises(DiraoError, match=r'"Broken" has NaN .* in 1 of its vertices'):
        planned([floor])
    assert file_state() == before


def test_too_many_triangles_are_refused_before_they_are_made(scene):
    box = add_box("Sculpt")
    subdivision = box.modifiers.new("Subdivision", "SUBSURF")
    subdivision.levels, subdivision.render_levels = 0, 11
    with pytest.raises(DiraoError, match=r'"Sculpt".*50,331,648 triangles.*limit'):
        planned([box])


def test_an_object_without_faces_is_named(scene):
    bpy.ops.curve.primitive_bezier_circle_add()
    with pytest.raises(DiraoError, match="has no faces"):
        planned([bpy.context.object])
