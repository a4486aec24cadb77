"""Scenes that other bakers get wrong, baked and then read as an engine would."""

import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.blender.data.arrays import read_pixels
from directional_ao.bake_scripts.blender.data.stored_maps import stored_maps
from support.baking import bake_all, bake_map
from support.plans import (
    add_collection,
    add_duplicate,
    add_instancer,
    add_lid,
    add_quads,
    ao_near,
    give_materials,
    link_from_library,
    quick_bake,
    save_and_reopen,
    textured_material,
)
from support.scenes import UNIT_UVS, add_box, add_mesh, add_quad

SHADED, OPEN = pytest.approx(0, abs=0.03), pytest.approx(1, abs=0.03)


def mirrored():
    half = add_mesh("Quads", [(u + 9.5, v - 0.5, 0) for u, v in UNIT_UVS], [range(4)], UNIT_UVS)
    half.location.x = 10
    half.modifiers.new("Mirror", "MIRROR")
    return half


def arrayed():
    quad = add_quad("Quads")
    quad.modifiers.new("Array", "ARRAY").relative_offset_displace.x = 20
    return quad


@pytest.mark.parametrize("build", [lambda: add_quads("Quads", [(0, 0)] * 2), mirrored, arrayed])
def test_two_quads_on_the_same_uvs_each_get_their_own_ao(scene, build):
    quads = build()
    add_lid()
    quick_bake([quads])
    assert [ao_near(quads, (x, 0, 0)) for x in (0, 20)] == [SHADED, OPEN]


def test_both_sides_of_a_solidified_quad_get_their_own_ao(scene):
    slab = add_quad("Slab")
    slab.modifiers.new("Solidify", "SOLIDIFY")
    add_lid()
    quick_bake([slab])
    assert ao_near(slab, (0, 0, 0)) == SHADED
    slab.rotation_euler.x = np.pi
    assert ao_near(slab, (0, 0, 0)) == OPEN


def test_an_unselected_cube_darkens_the_plane(scene):
    plane = add_quad("Plane", size=4)
    add_box("Cube", location=(0, 0, 0.5))
    ao = bake_map(plane, size=32).ao
    assert 0.5 < ao[16, 20] < 0.7 < ao[0, 0]


def test_a_box_on_a_plane_bakes_the_same_when_turned(scene):
    add_quad("Plane", size=100)
    box = add_box("Box", size=(2, 1, 1), location=(0, 0, 0.5))
    straight = bake_map(box, size=32)
    box.rotation_euler.z = np.pi / 2
    turned = bake_map(box, size=32)
    assert np.abs(turned.ao - straight.ao).mean() < 0.02
    assert np.abs(turned.bent - straight.bent).mean() < 0.03


def test_active_image_nodes_are_not_baked_into(scene):
    quads = add_quads("Quads", [(0, 0)] * 2)
    give_materials(quads, textured_material("Wood"), textured_material("Stone"))
    before = {image: read_pixels(image) for image in bpy.data.images}
    quick_bake([quads])
    for material in quads.data.materials:
        image = material.node_tree.nodes.active.image
        assert np.array_equal(read_pixels(image), before[image])
        assert not image.is_dirty


@pytest.mark.parametrize("uvs", [UNIT_UVS, None])
@pytest.mark.parametrize("texture_set", ["auto", "atlas"])
def test_linked_duplicates_each_get_their_own_ao_and_stay_linked(scene, uvs, texture_set):
    first = add_quad("Tile", uvs=uvs)
    tiles = [first, add_duplicate(first, 20), add_duplicate(first, 40)]
    add_lid(20)
    quick_bake(tiles, texture_set=texture_set)
    assert [ao_near(tile, tile.location) for tile in tiles] == [OPEN, SHADED, OPEN]
    assert first.data.users == 3
    assert bool(stored_maps(first)[0].baked_mesh) == (texture_set == "atlas")


@pytest.mark.parametrize("override", [False, True])
@pytest.mark.parametrize("uvs", [UNIT_UVS, None])
def test_a_library_object_keeps_its_map_and_the_library_is_untouched(scene, tmp_path, uvs, override):
    library = tmp_path / "library.blend"
    linked = link_from_library(add_quad("Tile", uvs=uvs), library)
    if override:
        linked = linked.override_create(remap_local_usages=True)
    content = library.read_bytes()
    add_lid()
    quick_bake([linked])
    quick_bake([linked])
    save_and_reopen(tmp_path / "scene.blend")
    assert ao_near(bpy.context.scene.objects["Tile"], (0, 0, 0)) == SHADED
    assert sorted(bpy.context.scene.objects.keys()) == ["Lid", "Tile"]
    assert len(bpy.data.texts) == 1
    assert library.read_bytes() == content


def test_a_collection_instance_bakes_as_one_object_mirrored_parts_included(scene):
    near, far = add_quad("Near"), add_quad("Far", location=(20, 0, 0))
    far.scale.x = -1
    instancer = add_instancer("Kit", add_collection("Kit", near, far, in_scene=False))
    instancer.location.x = 100
    add_lid(120)
    quick_bake([instancer])
    assert [ao_near(instancer, (x, 0, 0)) for x in (100, 120)] == [OPEN, SHADED]


@pytest.mark.parametrize("switch", ["hide_render", "hide_viewport", "collection"])
def test_a_disabled_target_bakes_and_shades_itself(scene, switch):
    corners = [(s * (u - 0.5), s * (v - 0.5), z) for s, z in ((1, 0), (8, 0.2)) for u, v in UNIT_UVS]
    shelf = add_mesh("Shelf", corners, [range(4), range(4, 8)])
    if switch == "collection":
        add_collection("Off", shelf).hide_render = True
    else:
        setattr(shelf, switch, True)
    quick_bake([shelf], size=64)
    assert [ao_near(shelf, point) for point in ((0, 0, 0), (2, -2, 0.2))] == [SHADED, OPEN]


def test_local_view_hides_nothing_from_a_bake(scene):
    add_lid()
    floor = add_quad("Floor")
    floor.select_set(True)
    area = next(area for area in bpy.context.window.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(area=area, region=area.regions[-1]):
        bpy.ops.view3d.localview(frame_selected=False)
        assert area.spaces.active.local_view
        assert bake_map(floor).ao.mean() == SHADED


def test_quads_in_two_udim_tiles_give_two_right_tiles(scene):
    quads = add_quads("Quads", [(0, 0), (1, 0)])
    add_lid(20)
    report, tiles = bake_all([quads])
    assert [baked.path.name for baked in report.maps] == ["Quads_dirao.1001.exr", "Quads_dirao.1002.exr"]
    assert [tile[..., 3].mean() for tile in tiles] == [OPEN, SHADED]
