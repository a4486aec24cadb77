import bpy
import numpy as np
import pytest
from directional_ao import DiraoError
from directional_ao.bake_scripts.bake.plan.own_uv_layers import NEW_LAYER
from support.plans import add_quads, give_materials, planned, textured_material
from support.scenes import UNIT_UVS, add_mesh, add_quad

SQUARE = np.array(UNIT_UVS, float)


@pytest.mark.parametrize(
    ("uvs", "fault"),
    [
        (None, "no UV layer"),
        (SQUARE * 3, "outside 0-1 on 100%"),
        (SQUARE * 0, "no area on 100%"),
        (SQUARE * 0.05, "uses only"),
        (SQUARE * np.nan, "NaN"),
    ],
)
def test_an_unfit_layer_is_replaced_and_the_note_says_why(scene, uvs, fault):
    result = planned([add_quad("Quad", uvs=uvs)])
    assert result.maps[0].uv_layer == NEW_LAYER
    assert fault in result.notes[0]


def test_a_face_starved_of_texels_makes_a_layer_unfit(scene):
    assert (
        "next to no texels" in planned([add_quads("Two", [(0, 0), (0.9, 0.9)], [[[0.8]], [[0.01]]])]).notes[0]
    )


@pytest.mark.parametrize("uvs", [SQUARE, SQUARE[::-1], SQUARE + (0, -1), SQUARE + (3, 2), SQUARE * 1.001])  # noqa: RUF005
def test_a_layer_in_any_one_tile_is_fit(scene, uvs):
    result = planned([add_quad("Quad", uvs=uvs)])
    assert (result.maps[0].uv_layer, result.maps[0].tile, result.notes) == ("UVMap", None, [])
    assert np.unique(result.receiver.part.uvs) == pytest.approx([0, 1], abs=0.002)


def test_a_lightmap_layer_is_found_behind_a_tiling_one(scene):
    quad = add_quad("Quad", uvs=SQUARE * 4)
    quad.data.uv_layers.new(name="Lightmap").uv.foreach_set("vector", SQUARE.ravel())
    assert planned([quad]).maps[0].uv_layer == "Lightmap"


def test_tiles_are_udim_unless_the_textures_repeat(scene):
    quads = add_quads("Quads", [(0, 0), (1, 0), (0, 1)])
    assert [each.tile for each in planned([quads]).maps] == [1001, 1002, 1011]
    image = bpy.data.images.new("Paint", 4, 4, tiled=True)
    quads.data.materials.append(textured_material("Paint", image))
    assert len(planned([quads]).maps) == 3
    image.source = "GENERATED"
    assert [each.uv_layer for each in planned([quads]).maps] == [NEW_LAYER]


def test_a_mirrored_half_moved_one_tile_over_is_no_udim(scene):
    half = add_mesh("Half", [(u + 1, v, 0) for u, v in UNIT_UVS], [range(4)], UNIT_UVS)
    half.modifiers.new("Mirror", "MIRROR").offset_u = 1
    assert [each.uv_layer for each in planned([half]).maps] == [NEW_LAYER]


def test_a_floor_that_tiles_face_by_face_is_no_udim(scene):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=4, y_subdivisions=4)
    for uv in bpy.context.object.data.uv_layers[0].uv:
        uv.vector *= 4
    assert [each.uv_layer for each in planned([bpy.context.object]).maps] == [NEW_LAYER]


def test_a_forced_layer_may_stack_but_not_tile(scene):
    assert planned([add_quads("Stacked", [(0, 0)] * 2)], uv="UVMap").maps[0].uv_layer == "UVMap"
    hull = add_quad("Hull", uvs=SQUARE * 3)
    with pytest.raises(DiraoError, match=r'"Hull": UV layer "UVMap" lies outside 0-1 on 100%.*Leave out'):
        planned([hull], uv="UVMap")
    with pytest.raises(DiraoError, match=r'"Hull" has no UV layer "uvmap"\. Did you mean "UVMap"'):
        planned([hull], uv="uvmap")


def test_materials_with_their_own_textures_get_their_own_maps(scene):
    quads = add_quads("Hut", [(0, 0)] * 2)
    give_materials(quads, textured_material("Wood"), textured_material("Stone"))
    found = [(each.name, each.uv_layer, each.receivers[0].baked.slots) for each in planned([quads]).maps]
    assert found == [("Hut_Wood", "UVMap", (0,)), ("Hut_Stone", "UVMap", (1,))]
    assert [each.name for each in planned([quads], texture_set="object").maps] == ["Hut"]


def test_materials_that_share_a_texture_share_a_map(scene):
    quads, image = add_quads("Hut", [(0, 0), (0.5, 0)], 0.4), bpy.data.images.new("Atlas", 4, 4)
    give_materials(quads, textured_material("Wood", image), textured_material("Stone", image))
    assert [each.name for each in planned([quads]).maps] == ["Hut"]


def test_a_map_per_material_spans_objects_and_is_laid_out_anew_where_they_collide(scene):
    hut, fence, wood = add_quads("Hut", [(0, 0)] * 2), add_quad("Fence"), textured_material("Wood")
    give_materials(hut, wood, textured_material("Stone"))
    give_materials(fence, wood)
    maps = planned([hut, fence], texture_set="material").maps
    assert [(each.name, each.uv_layer, len(each.receivers)) for each in maps] == [
        ("Wood", NEW_LAYER, 2),
        ("Stone", NEW_LAYER, 1),
    ]
    assert np.ptp(maps[1].receivers[0].part.uvs) > 0.95


def test_an_atlas_keeps_uvs_that_were_packed_together(scene):
    objects = [add_quads("A", [(0, 0)], 0.4), add_quads("B", [(0.5, 0.5)], 0.4)]
    (atlas,) = planned(objects, texture_set="atlas").maps
    assert (atlas.name, atlas.uv_layer, len(atlas.receivers)) == ("A_atlas", "UVMap", 2)


def test_map_names_are_safe_and_differ_on_any_file_system(scene):
    maps = planned([add_quad(name) for name in ("../Door", "door", "Door")]).maps
    assert [each.name for each in maps] == ["_Door", "door", "Door_2"]
