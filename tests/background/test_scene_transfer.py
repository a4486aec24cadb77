import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.background.scene_transfer import received_scene, send_scene
from directional_ao.bake_scripts.blender.data.arrays import read_pixels
from directional_ao.bake_scripts.blender.data.scratch import Scratch
from directional_ao.bake_scripts.blender.scene.snapshot import take_snapshots
from directional_ao.bake_scripts.export.textures.pixels import plain_image
from support.plans import textured_material
from support.scenes import add_box, add_quad


def textured_quad(image):
    quad = add_quad("Quad")
    quad.data.materials.append(textured_material("Paint", image))
    return quad


def texture_of(obj):
    return obj.data.materials[0].node_tree.nodes["Image Texture"].image


def state_of(image):
    return (
        image.filepath,
        image.source,
        image.colorspace_settings.name,
        len(image.packed_files),
        [(tile.number, tile.is_generated_tile) for tile in image.tiles],
        list(image.pixels),
    )


def rendered_heights(obj):
    with Scratch() as scratch:
        return [vertex.co.z for vertex in take_snapshots([obj], scratch)[obj].shown[0].mesh.vertices]


@pytest.mark.parametrize("kind", ["byte", "float", "tiled file", "tiled file named by u and v", "file"])
def test_unsaved_paint_arrives_and_stays_unsaved(scene, tmp_path, kind):
    image = bpy.data.images.new("Paint", 8, 4, alpha=True, float_buffer="float" in kind)
    if "file" in kind:
        image.save(filepath=str(tmp_path / "old.1001.png"))
        image = bpy.data.images.load(str(tmp_path / "old.1001.png"))
        image.source = "TILED" if "tiled" in kind else "FILE"
        image.filepath = str(tmp_path / ("old.<UDIM>.png" if "tiled" in kind else "old.1001.png"))
    if "u and v" in kind:
        (tmp_path / "old.1001.png").rename(tmp_path / "old.u1_v1.png")
        image.filepath = str(tmp_path / "old.<UVTILE>.png")
    paint = np.float32(np.random.default_rng(0).integers(0, 256, (4, 8, 4)) / 255)
    image.pixels.foreach_set(paint.ravel())
    before = state_of(image)
    transfer = send_scene([textured_quad(image)], tmp_path)
    assert image.is_dirty and state_of(image) == before and not bpy.data.filepath
    with received_scene(transfer) as (quad,):
        np.testing.assert_allclose(read_pixels(texture_of(quad)), paint, atol=1e-6)


def test_paint_on_udim_tiles_that_have_no_file_arrives_and_they_stay_as_they_were(scene, tmp_path):
    image = bpy.data.images.new("Paint", 4, 4, alpha=True, tiled=True)
    with bpy.context.temp_override(edit_image=image):
        bpy.ops.image.tile_add(number=1002, color=(1, 0, 0, 1), width=4, height=4)
    image.pixels.foreach_set(np.full(64, 0.2, np.float32))
    before = state_of(image)
    transfer = send_scene([textured_quad(image)], tmp_path)
    assert image.is_dirty and state_of(image) == before
    with received_scene(transfer) as (quad,):
        assert read_pixels(texture_of(quad)) == pytest.approx(0.2)
        assert read_pixels(plain_image(texture_of(quad), 1002))[0, 0] == pytest.approx([1, 0, 0, 1])


def test_relative_textures_are_still_found(scene, tmp_path):
    bpy.data.images.new("Wood", 8, 4).save(filepath=str(tmp_path / "wood.png"))
    quad = textured_quad(bpy.data.images.load(str(tmp_path / "wood.png")))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "v1.2 mödel.blend"))
    texture_of(quad).filepath = "//wood.png"
    (tmp_path / "work").mkdir()
    transfer = send_scene([quad], tmp_path / "work")
    assert texture_of(quad).filepath == "//wood.png"
    with received_scene(transfer) as (copy,):
        assert tuple(texture_of(copy).size) == (8, 4)


def test_the_edits_of_edit_mode_arrive(scene, tmp_path):
    box = add_box("Box")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    transfer = send_scene([box], tmp_path)
    assert box.mode == "EDIT"
    with received_scene(transfer) as (copy,):
        assert len(copy.data.polygons) == 24


def test_the_scene_and_view_layer_in_use_arrive(scene, tmp_path):
    other = bpy.data.scenes.new("Other")
    with bpy.context.temp_override(scene=other, view_layer=other.view_layers.new("Second")):
        transfer = send_scene([add_quad("Quad")], tmp_path)
    with received_scene(transfer) as (quad,):
        assert (bpy.context.scene.name, bpy.context.view_layer.name, quad.name) == ("Other", "Second", "Quad")


def test_a_simulation_cached_on_disk_arrives(scene, tmp_path):
    cloth = add_quad("Cloth")
    cache = cloth.modifiers.new("Cloth", "CLOTH").point_cache
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "flag.blend"))
    cache.use_disk_cache, cache.frame_end = True, 10
    bpy.ops.ptcache.bake_all()
    scene.frame_set(10)
    fallen = rendered_heights(cloth)
    assert max(fallen) < -0.1
    (tmp_path / "work").mkdir()
    with received_scene(send_scene([cloth], tmp_path / "work")) as (copy,):
        assert rendered_heights(copy) == pytest.approx(fallen)
