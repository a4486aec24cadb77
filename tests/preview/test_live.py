"""Live occlusion against answers that are known in closed form."""

import gc
import weakref

import bpy
import numpy as np
import pytest
from directional_ao.addon.preview.live_view import budget
from directional_ao.bake_scripts.bake.settings import BakeSettings
from directional_ao.bake_scripts.preview.drawing import device
from directional_ao.bake_scripts.preview.drawing.camera import direction_from, frame
from directional_ao.bake_scripts.preview.drawing.lighting import Lighting
from directional_ao.bake_scripts.preview.live import occlusion
from directional_ao.bake_scripts.preview.live.occluder_groups import group_models, unmatched
from directional_ao.bake_scripts.preview.pictures.offscreen_renderer import read_models
from directional_ao.bake_scripts.preview.settings import PreviewSettings
from support.pictures import feed_image, from_above, paint, read_ao, read_bent, renderer
from support.scenes import UP, add_box, add_mesh, add_quad, angle_between

UNDER_THE_ROOF = from_above(4, width=0.01, top=0.25)
ROOF_BLOCKS = 0.5541  # the form factor of a unit square, half a unit above a point


@pytest.fixture(autouse=True)
def small_depth_maps(monkeypatch):
    """A software driver needs seconds for the real size."""
    monkeypatch.setattr(occlusion, "MAP_SIZE", 256)


@pytest.fixture
def floor(scene):
    return add_quad("Floor")


def add_roof(name="Roof"):
    return add_quad(name, location=(0, 0, 0.5))


def ao_under_roof(floor, **bake):
    return read_ao(renderer([floor], UNDER_THE_ROOF, bake, live=True)).mean()


def test_floor_beside_a_wall_sees_half_the_sky(floor):
    add_box("Wall", (1, 400, 400), (1, 0, 0))
    drawn = renderer([floor], live=True)
    assert read_ao(drawn) == pytest.approx(0.5, abs=0.015)
    assert angle_between(read_bent(drawn), (-2 / np.pi, 0, 1)).max() < 1.5


@pytest.mark.parametrize("location", [(0, 0, 0), (1000, -1000, 0)])
def test_a_convex_mesh_has_no_acne_even_far_from_the_origin(scene, location):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=12, ring_count=6, location=location, rotation=(1, 2, 3))
    bpy.ops.object.shade_smooth()
    drawn = renderer([bpy.context.object], from_above(48, 2, location), live=True)
    covered = drawn.light()[..., 3] > 0
    assert read_ao(drawn)[covered].min() > 0.995


def test_a_crease_is_no_darker_than_its_angle_makes_it(scene):
    corners = [(x, y, abs(x) * np.tan(np.radians(30))) for y in (-1, 1) for x in (-1, 0, 1)]
    valley = add_mesh("Valley", corners, [(0, 1, 4, 3), (1, 2, 5, 4)])
    ao = read_ao(renderer([valley], from_above(16, width=0.03), live=True))  # a few texels of a depth map
    assert ao == pytest.approx((1 + np.cos(np.radians(60))) / 2, abs=0.02)


def test_a_contact_shadow_holds_on_a_floor_a_thousand_times_the_size(scene):
    floor = add_quad("Floor", size=1000)
    add_box("Crate", location=(0, 0, 0.5))
    ao = read_ao(renderer([floor], from_above(100, width=2), live=True))
    assert ao[50, 75] == pytest.approx(0.5, abs=0.03)  # 1 cm from the crate
    assert ao[50, 50] < 0.01


def test_a_roof_blocks_its_form_factor_unless_only_its_back_is_seen(floor):
    add_roof()
    assert ao_under_roof(floor) == pytest.approx(1 - ROOF_BLOCKS, abs=0.03)
    assert ao_under_roof(floor, ignore_backfaces=True) == pytest.approx(1, abs=0.005)


def test_it_follows_the_bakes_choice_of_occluders(floor):
    bpy.data.collections.new("Chosen").objects.link(add_roof())
    add_roof("Other"), add_roof("UCX_Floor")
    add_roof("Unrendered").hide_render = True
    device.start()
    models = read_models(bpy.data.objects)
    receivers = [model for model in models if model.owner == "Floor"]

    def occluders(**options):
        (group,) = group_models(receivers, models, [floor], BakeSettings(**options))
        return {model.owner for model in group.occluders}

    assert occluders() == {"Floor", "Roof", "Other"}
    assert occluders(occluders="self") == {"Floor"}
    assert occluders(occluders="collection", collection="Chosen") == {"Floor", "Roof"}


def test_cutouts_let_light_through_by_their_alpha(floor):
    texels = np.full((64, 64, 4), 0.5)
    texels[:32] = 0
    feed_image(paint(add_roof()).inputs["Alpha"], texels, "Alpha")
    assert ao_under_roof(floor) == pytest.approx(1 - ROOF_BLOCKS / 4, abs=0.025)
    assert ao_under_roof(floor, cutouts=False) == pytest.approx(1 - ROOF_BLOCKS, abs=0.03)


def test_fog_blocks_nothing(floor):
    tree = paint(add_roof()).id_data
    output = tree.nodes["Material Output"]
    tree.links.remove(output.inputs["Surface"].links[0])
    tree.links.new(tree.nodes.new("ShaderNodeVolumeScatter").outputs[0], output.inputs["Volume"])
    assert ao_under_roof(floor) == pytest.approx(1, abs=0.005)


def test_each_half_transparent_layer_takes_its_share(floor):
    for height in (0.5, 0.6, 0.7):
        paint(add_quad("Veil", size=40, location=(0, 0, height))).inputs["Alpha"].default_value = 0.5
    assert ao_under_roof(floor) == pytest.approx(1 / 8, abs=0.04)


def test_objects_that_shade_only_themselves_each_get_their_own_occlusion(scene):
    corners = [(x, y, abs(x)) for y in (-1, 1) for x in (-1, 0, 1)]
    valleys = [add_mesh("Valley", corners, [(0, 1, 4, 3), (1, 2, 5, 4)]) for _ in range(3)]
    for valley, x in zip(valleys, (-1, 1, 90), strict=True):
        valley.location.x = x
    add_quad("Lid", size=9, location=(0, 0, 2))
    ao = read_ao(renderer(valleys, from_above(100, 4, top=1.5), {"occluders": "self"}, live=True))
    assert ao[50, [24, 25, 74, 75]] == pytest.approx(0.52, abs=0.03)


def test_a_floor_that_runs_behind_the_camera_is_shaded_too(scene):
    floor = add_quad("Floor", size=30)
    add_quad("Roof", size=900, location=(0, 0, 9))
    view = frame(np.array([(-0.1, 0, 0), (0.1, 0, 0)]), direction_from(0, 40), 8)
    assert read_ao(renderer([floor], view, live=True)).max() < 0.01


def test_the_ground_plane_hides_what_lies_below_the_horizon(floor):
    floor.rotation_euler.y = np.radians(60)
    drawn = renderer([floor], from_above(4, 0.2), {"ground": True}, live=True)
    assert read_ao(drawn) == pytest.approx(0.75, abs=0.015)


def started(floor):
    models, settings = renderer([floor]).models, BakeSettings()
    refining = occlusion.Live((8, 8))
    lighting = Lighting(PreviewSettings(), np.zeros((9, 3)))
    refining.restart(group_models(models, models, [floor], settings), from_above(), lighting, settings)
    return refining


def test_it_starts_with_a_picture_refines_a_light_at_a_time_and_stops(floor):
    refining = started(floor)
    assert np.array(refining.sums[0].read()).any()
    steps = 0
    while not refining.converged:
        refining.refine(seconds=0)
        steps += 1
    assert steps > occlusion.LIGHT_COUNT


def test_the_first_picture_of_a_wall_on_the_ground_is_half_lit(floor, monkeypatch):
    monkeypatch.setattr(occlusion.Live, "refine", lambda self: None)
    floor.rotation_euler.y = np.radians(89)
    drawn = renderer([floor], from_above(4, 0.01), {"ground": True}, live=True)
    assert read_ao(drawn) == pytest.approx(0.5, abs=0.03)


def test_its_memory_goes_at_once_even_halfway(floor):
    refining = started(floor)
    for _ in range(5):
        refining.refine(seconds=0)
    held = [weakref.ref(each) for each in (refining._gatherer, *refining._maps)]
    gc.disable()
    try:
        del refining
        assert not any(each() for each in held)
    finally:
        gc.enable()


def test_only_slow_frames_lend_it_more_than_12_ms():
    assert [budget(seconds) for seconds in (0.004, 0.016, 0.1, 60)] == [0.012, 0.012, 0.05, 0.2]


def test_the_first_lights_already_surround_the_scene():
    first = occlusion.all_lights()[: occlusion.TILES, :3]
    assert np.linalg.norm(first.mean(axis=0)) < 0.2
    assert angle_between(first, UP).max() > 150


def test_it_says_which_settings_it_cannot_follow(scene):
    assert not unmatched(BakeSettings(distance="none"))
    assert unmatched(BakeSettings(distance="25%")) == ["Live ignores the bake's Distance and Falloff."]
    add_quad("Rock_low"), add_quad("Rock_high")
    assert len(unmatched(BakeSettings(normal_maps=False))) == 3


def test_it_says_when_only_cycles_can_work_out_the_holes(floor):
    alpha, settings = paint(floor).inputs["Alpha"], BakeSettings(distance="none")
    feed_image(alpha, np.ones((2, 2, 4)), "Alpha")
    assert not unmatched(settings, renderer([floor]).models)
    alpha.id_data.links.new(alpha.id_data.nodes.new("ShaderNodeTexChecker").outputs[1], alpha)
    (remark,) = unmatched(settings, renderer([floor]).models)
    assert "holes" in remark


def test_live_says_that_hair_does_not_occlude(scene):
    scene.collection.objects.link(bpy.data.objects.new("Fur", bpy.data.hair_curves.new("Fur")))
    assert unmatched(BakeSettings(distance="none")) == ["Hair and point clouds do not occlude in Live."]
