import bpy
import numpy as np
import pytest
from directional_ao import BakeSettings, DiraoError, bake
from directional_ao.bake_scripts.bake.pipeline import bake_maps
from directional_ao.bake_scripts.bake.plan.own_uv_layers import NEW_LAYER
from directional_ao.bake_scripts.bake.results.storing import apply_report, is_stale
from directional_ao.bake_scripts.blender.data.arrays import read, read_uvs
from directional_ao.bake_scripts.blender.data.baked_meshes import COLORS, UVS, kept_values
from directional_ao.bake_scripts.blender.data.stored_maps import stored_maps
from support.library import snapshot
from support.plans import (
    QUICK,
    add_duplicate,
    add_lid,
    add_quads,
    enter_edit_mode,
    file_state,
    quick_bake,
    save_and_reopen,
    textured_material,
)
from support.scenes import add_box, add_quad


@pytest.fixture
def bake_aside(scene, tmp_path):
    return lambda objects, **options: bake_maps(objects, BakeSettings(**QUICK | options), tmp_path)


@pytest.mark.parametrize("pack", [True, False])
@pytest.mark.parametrize("tiles", [[0], [0, 1], [1, 3]])
def test_maps_survive_saving_as_data(bake_aside, tmp_path, pack, tiles):
    report = bake_aside([add_quads("Quads", [(u, 0) for u in tiles])])
    apply_report(report, pack)
    for baked in report.maps if pack else ():
        baked.path.unlink()
    save_and_reopen(tmp_path / "scene.blend")
    (stored,) = stored_maps(bpy.data.objects["Quads"])
    image = stored.image
    assert image.colorspace_settings.is_data
    assert (image.name, image.alpha_mode) == ("Quads_dirao", "CHANNEL_PACKED")
    assert [(tile.number, tile.size[0]) for tile in image.tiles] == [(1001 + u, 32) for u in tiles]
    assert not is_stale(bpy.data.objects["Quads"])


def test_a_rebake_replaces_its_image_in_materials_but_never_the_artists(scene):
    quad, artists = add_quad("Quad"), bpy.data.images.new("Quad_dirao", 4, 4)
    quick_bake([quad])
    node = textured_material("Uses the map", stored_maps(quad)[0].image).node_tree.nodes.active
    quick_bake([quad], size=16)
    assert node.image == stored_maps(quad)[0].image
    assert (artists.name, artists.size[0], node.image.size[0]) == ("Quad_dirao", 4, 16)
    assert len(bpy.data.images) == 2


def test_a_rebake_leaves_what_another_object_still_uses(scene):
    first = add_quad("First")
    first.modifiers.new("Array", "ARRAY")
    quick_bake([first])
    second = add_duplicate(first, 20)
    quick_bake([second], size=16)
    assert [stored_maps(obj)[0].image.size[0] for obj in (first, second)] == [32, 16]
    assert stored_maps(first)[0].baked_mesh != stored_maps(second)[0].baked_mesh


def test_a_changed_mesh_refuses_the_whole_report(bake_aside):
    kept, edited = add_quad("Kept", uvs=None), add_quad("Edited")
    report = bake_aside([kept, edited])
    edited.data.vertices[0].co.z = 1
    before = file_state()
    with pytest.raises(DiraoError, match='"Edited" has changed'):
        apply_report(report, pack=True)
    assert file_state() == before


def test_a_lost_file_refuses_the_whole_report(bake_aside):
    copied = add_quad("Copied")
    copied.modifiers.new("Array", "ARRAY")
    report = bake_aside([copied, add_quad("Other")])
    report.maps[1].path.unlink()
    before = file_state()
    with pytest.raises(DiraoError, match="is gone"):
        apply_report(report, pack=True)
    assert file_state() == before


def test_the_artist_may_rename_delete_and_change_frame_meanwhile(scene, bake_aside):
    renamed = add_quad("Renamed")
    deleted, bystander = add_duplicate(renamed, 20), add_duplicate(renamed, 40)
    report = bake_aside([renamed, deleted])
    renamed.name = "Floor"
    bpy.data.objects.remove(deleted)
    scene.frame_set(20)
    report = apply_report(report, pack=True)
    assert [len(stored_maps(obj)) for obj in (renamed, bystander)] == [1, 0]
    assert "was deleted" in report.warnings[0]


def test_a_layer_added_in_edit_mode_outlasts_it(scene):
    quad = add_quad("Quad", uvs=None)
    enter_edit_mode(quad)
    quick_bake([quad])
    assert (quad.mode, is_stale(quad)) == ("EDIT", False)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert np.ptp(read_uvs(quad.data, NEW_LAYER)) > 0.9
    assert not is_stale(quad)


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        (lambda box: setattr(box, "location", (1, 2, 3)), False),
        (lambda box: box.data.uv_layers.new(), False),
        (lambda box: setattr(box.data.vertices[0], "co", (9, 9, 9)), True),
        (lambda box: setattr(box.data.uv_layers[0].uv[0], "vector", (0, 0)), True),
        (lambda box: box.modifiers.new("Mirror", "MIRROR"), True),
    ],
)
def test_a_map_goes_stale_with_its_mesh_or_uvs(scene, change, stale):
    box = add_box("Box")
    quick_bake([box], size=16)
    change(box)
    assert is_stale(box) == stale


def test_colors_never_replace_the_artists_attribute(scene):
    quad = add_quad("Quad")
    artists = quad.data.color_attributes.new("Occlusion", "BYTE_COLOR", "POINT")
    quad.data.color_attributes.active_color = artists
    add_lid()
    for _ in range(2):
        quick_bake([quad], target="vertex-occlusion", quality="final")
    colors = quad.data.color_attributes
    assert (colors.keys(), colors.active_color_name) == (["Occlusion", "Occlusion.001"], "Occlusion")
    assert read(colors[stored_maps(quad)[0].record.attribute].data, "color", 4).min() > 0.95


def test_one_copy_holds_a_texture_and_colors(scene):
    quad = add_quad("Quad")
    quad.modifiers.new("Array", "ARRAY")
    quick_bake([quad])
    quick_bake([quad], target="vertex")
    colors, texture = stored_maps(quad)
    assert colors.baked_mesh == texture.baked_mesh
    assert colors.record.attribute in kept_values(colors.baked_mesh, COLORS)
    assert NEW_LAYER in kept_values(colors.baked_mesh, UVS) and len(bpy.data.texts) == 1


@pytest.mark.parametrize("obstacle", ["interrupt", "edit"])
def test_a_failed_bake_leaves_every_earlier_file_as_it_was(scene, tmp_path, obstacle):
    quads = [add_quad("A"), add_quad("B", location=(20, 0, 0))]
    quick_bake(quads, tmp_path, size=8)
    before = snapshot(tmp_path)

    def progress(done, label):
        if label == "B" and obstacle == "interrupt":
            raise KeyboardInterrupt
        if label == "Done":
            quads[1].data.vertices[0].co.z = 1

    with pytest.raises((KeyboardInterrupt, DiraoError)):
        bake(quads, BakeSettings(size=16, quality="draft"), tmp_path, progress)
    assert snapshot(tmp_path) == before
