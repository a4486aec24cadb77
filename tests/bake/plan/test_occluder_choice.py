import numpy as np
import pytest
from directional_ao import DiraoError
from directional_ao.bake_scripts.bake.plan.object_choice import choose_objects
from directional_ao.bake_scripts.blender.scene.object_names import stand_ins
from support.baking import bake_all
from support.plans import add_collection, planned
from support.scenes import add_box, add_material, add_quad


@pytest.mark.parametrize(
    "name",
    ["UCX_Hut_00", "ubx_Hut", "Hut_collider", "Hut Collision.001", "Hut-colonly", "Hut_cage", "HUT_COL"],
)
def test_colliders_and_cages_are_known_by_name(name):
    assert stand_ins(["Hut_low", name]) == {name}


@pytest.mark.parametrize("name", ["Rib_cage", "Doric_col", "Hut-col", "Hut_column", "Birdcage", "Collider"])
def test_lookalike_names_are_ordinary_objects(name):
    assert stand_ins(["Hut", name]) == set()


def test_colliders_neither_occlude_nor_are_baked_unless_named(scene):
    hut, collider = add_box("Hut"), add_box("UCX_Hut")
    assert choose_objects() == [hut]
    assert planned([hut]).occluders == [{"Hut"}]
    assert '"UCX_Hut"' in planned([hut]).notes[0]
    assert planned([collider]).occluders == [{"Hut", "UCX_Hut"}]


def test_an_lod_sees_the_same_level_of_the_others(scene):
    for name in ("Rock_LOD0", "Rock_LOD1", "Rock_LOD2", "Tree", "Tree_lod1", "Floor"):
        add_quad(name)
    result = planned(choose_objects(["Floor", "Rock_LOD1", "Rock_LOD2"]))
    assert result.occluders == [
        {"Floor", "Rock_LOD0", "Tree"},
        {"Floor", "Rock_LOD1", "Tree_lod1"},
        {"Floor", "Rock_LOD2", "Tree_lod1"},
    ]


def test_lods_never_share_an_atlas(scene):
    result = planned([add_quad("Rock_LOD0"), add_quad("Rock_LOD1")], texture_set="atlas")
    assert result.occluders == [{"Rock_LOD0"}, {"Rock_LOD1"}]


def test_occluders_can_be_oneself_or_a_collection(scene):
    floor, other = add_quad("Floor"), add_box("Other")
    add_collection("Walls", add_box("Wall"))
    assert planned([floor, other], occluders="self").occluders == [{"Floor"}, {"Other"}]
    assert planned([floor], occluders="collection", collection="Walls").occluders == [{"Floor", "Wall"}]
    with pytest.raises(DiraoError, match='Did you mean "Walls"'):
        planned([floor], occluders="collection", collection="wall")


def test_self_only_objects_in_one_atlas_do_not_shade_each_other(scene):
    inner, outer = add_box("Inner"), add_box("Outer", size=(2, 2, 2))
    report, (pixels,) = bake_all(
        [inner, outer], size=64, occluders="self", texture_set="atlas", distance="100%"
    )
    assert pixels[..., 3].mean() > 0.995
    assert report.maps[0].record.distance == pytest.approx(12**0.5)


def test_the_ground_takes_half_a_walls_sky_and_all_of_an_undersides(scene):
    wall, underside = add_quad("Wall", location=(0, 0, 0.5)), add_quad("Underside", location=(0, 5, 0))
    wall.rotation_euler.x, underside.rotation_euler.x = np.pi / 2, np.pi
    add_material(underside)
    underside.active_material.use_backface_culling = True
    _, pixels = bake_all([wall, underside], ground=True)
    assert [each[..., 3].mean() for each in pixels] == pytest.approx([0.5, 0], abs=0.01)
