import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.bake.plan.own_uv_layers import NEW_LAYER
from directional_ao.bake_scripts.bake.results.storing import is_stale
from directional_ao.bake_scripts.blender.data.arrays import read_uvs
from directional_ao.bake_scripts.blender.data.baked_meshes import UVS, kept_values
from directional_ao.bake_scripts.blender.data.stored_maps import stored_maps
from support.plans import (
    add_duplicate,
    add_quads,
    ao_near,
    give_materials,
    planned,
    quick_bake,
    textured_material,
)
from support.scenes import add_box, add_quad


def test_a_new_layer_leaves_the_others_alone_and_a_second_bake_reuses_it(scene):
    quads = add_quads("Quads", [(0, 0)] * 2)
    layers = quads.data.uv_layers
    layers.active = layers.new(name="Detail")
    before = read_uvs(quads.data, "UVMap")
    quick_bake([quads])
    assert layers.keys() == ["UVMap", "Detail", NEW_LAYER]
    assert (layers.active.name, layers["UVMap"].active_render) == ("Detail", True)
    assert np.array_equal(read_uvs(quads.data, "UVMap"), before)
    again = planned([quads], size=64)
    assert (again.maps[0].uv_layer, again.notes) == (NEW_LAYER, [])


@pytest.mark.parametrize(
    "options", [{"size": 16}, {"size": 2048}, {"size": "64x32"}, {"texture_set": "atlas"}]
)
def test_our_layer_is_laid_out_again_for_settings_that_it_does_not_suit(scene, options):
    quads = add_quads("Quads", [(0, 0)] * 2)
    quick_bake([quads])
    before = read_uvs(quads.data, NEW_LAYER)
    again = planned([quads], **options)
    assert np.array_equal(read_uvs(quads.data, NEW_LAYER), before)
    assert again.maps[0].uv_layer == NEW_LAYER
    assert "other settings" in again.notes[0]


def test_our_layer_is_the_artists_once_textures_use_it(scene):
    quad = add_quad("Quad", uvs=None)
    quick_bake([quad])
    give_materials(quad, textured_material("Painted"))
    quad.modifiers.new("Array", "ARRAY")
    assert planned([quad]).maps[0].uv_layer == f"{NEW_LAYER}.001"


def test_a_duplicates_map_keeps_the_layer_that_it_lies_on(scene):
    first = add_quad("First", uvs=None)
    second = add_duplicate(first, 20)
    quick_bake([first, second])
    quick_bake([second], size="32x16")
    assert stored_maps(second)[0].baked_mesh
    assert not is_stale(first)


@pytest.mark.parametrize("modifier", ["SUBSURF", "TRIANGULATE", "DISPLACE"])
def test_the_layer_goes_on_the_artists_mesh_under_modifiers_that_carry_it(scene, modifier):
    box = add_box("Box")
    box.data.uv_layers.remove(box.data.uv_layers[0])
    box.modifiers.new(modifier, modifier)
    add_quad("Floor", size=100, location=(0, 0, -2))
    quick_bake([box], size=64)
    assert stored_maps(box)[0].baked_mesh is None
    assert ao_near(box, (0, 0, 5)) > 0.95


def test_a_mesh_with_all_its_layers_taken_gets_a_copy(scene):
    quads = add_quads("Quads", [(0, 0)] * 2)
    while quads.data.uv_layers.new():
        pass
    before = quads.data.uv_layers.keys()
    quick_bake([quads])
    assert quads.data.uv_layers.keys() == before
    assert NEW_LAYER in kept_values(stored_maps(quads)[0].baked_mesh, UVS)


def test_text_bakes_onto_a_copy_and_goes_stale_with_its_words(scene):
    bpy.ops.object.text_add()
    text = bpy.context.object
    quick_bake([text])
    assert ao_near(text, (0, 0, 0)) > 0.97
    text.data.body = "Other"
    assert is_stale(text)


def test_a_size_too_small_for_the_islands_is_warned_of(scene):
    assert (
        "too small for its 50 UV islands" in planned([add_quads("Many", [(0, 0)] * 50)], size=16).warnings[0]
    )
