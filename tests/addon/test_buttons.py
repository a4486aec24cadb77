"""The operators as a script calls them. tests/ui clicks them."""

import bpy
import numpy as np
import pytest
from directional_ao.addon.bake.properties import bake_settings
from directional_ao.addon.common.jobs import status_text
from directional_ao.addon.common.selection import selected_targets
from directional_ao.bake_scripts.background.worker import Worker
from directional_ao.bake_scripts.bake.settings import BakeSettings
from directional_ao.bake_scripts.batch.jobs.job_file import load_job
from directional_ao.bake_scripts.blender.data.arrays import read_pixels
from directional_ao.bake_scripts.blender.data.image_files import read_image
from directional_ao.bake_scripts.blender.data.stored_maps import stored_maps
from directional_ao.bake_scripts.core.common.errors import DiraoError
from support.scenes import add_box, add_quad


def select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


@pytest.fixture
def floor(addon, scene):
    """Selected, with a box standing on its middle."""
    add_box("Box", location=(0, 0, 0.5))
    floor = add_quad("Floor", size=4)
    select(floor)
    scene.directional_ao.size = (32, 32)
    return floor


def openness(obj):
    return read_pixels(stored_maps(obj)[0].image)[..., 3]


def test_a_bake_from_edit_mode_survives_saving_and_can_be_saved_out(addon, floor, tmp_path):
    bpy.ops.object.mode_set(mode="EDIT")
    assert bpy.ops.directional_ao.bake() == {"FINISHED"}
    assert floor.mode == "EDIT" and not bpy.data.filepath and bpy.context.scene.directional_ao_preview.enabled
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "floor.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "floor.blend"))
    floor = bpy.data.objects["Floor"]
    assert openness(floor)[16, 16] < 0.65 and openness(floor)[0, 0] > 0.9

    bpy.ops.directional_ao.save_maps(directory=str(tmp_path / "out"))
    np.testing.assert_array_equal(read_image(tmp_path / "out" / "Floor_dirao.png")[..., 3], openness(floor))

    assert not addon.staleness.has_changed(floor)
    floor.data.vertices[0].co.z = 1
    bpy.context.view_layer.update()
    assert addon.staleness.has_changed(floor)


def test_unsaved_paint_cuts_an_occluder_away(floor):
    image = bpy.data.images.new("Paint", 4, 4, alpha=True)
    image.pixels.foreach_set(np.zeros(4 * 4 * 4, np.float32))
    material = bpy.data.materials.new("Leaves")
    material.use_nodes = True
    tree = material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs["Alpha"], tree.nodes["Principled BSDF"].inputs["Alpha"])
    bpy.data.objects["Box"].data.materials.append(material)
    bpy.ops.directional_ao.bake()
    assert openness(floor).min() > 0.98 and image.is_dirty


def test_passes_go_to_the_folder_and_composite_back_to_the_map(floor, scene, tmp_path):
    scene.directional_ao.folder = str(tmp_path / "new" / "maps")
    bpy.ops.directional_ao.bake_passes()
    names = {path.stem for path in (tmp_path / "new" / "maps").glob("*.png")}
    assert names == {"Floor_dirao", "Floor_positive", "Floor_negative", "Floor_ao"}
    assert not stored_maps(floor)[0].image.packed_file
    baked = read_pixels(stored_maps(floor)[0].image)

    scene.directional_ao_composite.receiver = floor
    bpy.ops.directional_ao.composite()
    (stored,) = stored_maps(floor)
    assert stored.image.name == "Floor_composite_dirao"
    lit = baked[..., 3] > 0.1
    np.testing.assert_allclose(read_pixels(stored.image)[lit], baked[lit], atol=1.5 / 255)


def test_unsaved_images_baked_by_hand_composite(addon, scene):
    for kind, sign in (("positive", 1), ("negative", -1)):  # an open floor: A = 1 and m = (2/3) up
        image = bpy.data.images.new(kind, 4, 4, float_buffer=True)
        image.pixels.foreach_set(np.tile(np.float32([0.5, 0.5, 0.5 + sign / 3, 1]), 16))
        setattr(scene.directional_ao_composite, kind, image)
    bpy.ops.directional_ao.composite()
    image = bpy.data.images["positive_composite_dirao"]
    assert image.packed_file and read_pixels(image)[0, 0] == pytest.approx([0.5, 0.5, 1, 1], abs=1 / 255)


def test_check_tells_of_a_new_uv_layer_and_adds_none(addon, floor):
    floor.data.uv_layers.remove(floor.data.uv_layers[0])
    bpy.ops.directional_ao.check()
    assert any("new UV layer" in notice.text for notice in addon.notices.current)
    assert not floor.data.uv_layers and not stored_maps(floor)


def test_check_and_composite_say_what_they_are_doing(addon, floor, monkeypatch):
    bpy.ops.directional_ao.bake_passes()
    labels = []
    monkeypatch.setattr(addon.common.jobs.RunningJob, "progress", lambda _, done, label: labels.append(label))
    bpy.ops.directional_ao.check()
    bpy.ops.directional_ao.composite()
    assert labels == ["Reading the scene", "Compositing"]


def test_a_failed_bake_says_why_and_frees_the_button(addon, floor):
    floor.data.vertices[0].co.x = float("nan")
    with pytest.raises(RuntimeError, match='"Floor" has NaN'):
        bpy.ops.directional_ao.bake()
    assert addon.notices.current[0].kind == "error" and bpy.ops.directional_ao.bake.poll()


def test_a_mesh_edited_during_the_bake_keeps_its_old_files(addon, floor, scene, tmp_path):
    (tmp_path / "Floor_dirao.png").write_text("the earlier map")
    scene.directional_ao.folder, scene.directional_ao.keep_passes = str(tmp_path), True
    operator = addon.bake.operators.BakeOperator()
    with Worker() as worker:
        operator.start(bpy.context, worker)
        floor.data.vertices[0].co.z = 1
        with pytest.raises(DiraoError, match='"Floor" has changed'):
            operator.finish(bpy.context, worker.wait())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["the earlier map"]


def test_a_folder_that_cannot_be_made_is_refused_before_the_bake(floor, scene, tmp_path):
    (tmp_path / "file").touch()
    scene.directional_ao.folder = str(tmp_path / "file" / "maps")
    with pytest.raises(RuntimeError, match="Cannot write to"):
        bpy.ops.directional_ao.bake()


def test_the_job_file_holds_the_settings_and_the_file(floor, scene, tmp_path):
    scene.directional_ao.distance = "relative"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "floor.blend"))
    bpy.ops.directional_ao.save_job(filepath=str(tmp_path / "job.toml"), selected_only=True)
    job = load_job(tmp_path / "job.toml")
    assert job.inputs == ["floor.blend"] and job.defaults.pop("objects") == ["Floor"]
    assert BakeSettings.from_mapping(job.defaults) == bake_settings(scene)


def test_an_imported_root_stands_for_its_meshes_less_the_colliders(addon, scene):
    root = bpy.data.objects.new("Root", None)
    scene.collection.objects.link(root)
    select(root)
    assert not bpy.ops.directional_ao.bake.poll()
    hull, collider, _ = add_quad("Hull"), add_quad("UCX_Hull"), add_quad("Bystander")
    hull.parent, collider.parent = root, hull
    select(root)
    assert selected_targets(bpy.context) == [hull]
    select(collider)
    assert selected_targets(bpy.context) == [collider]


@pytest.mark.parametrize(
    ("done", "seconds", "text"),
    [(0.0, 5, "0%"), (0.25, 0.1, "25%"), (0.25, 10, "25%, 30 s left"), (0.1, 60, "10%, 9 min left")],
)
def test_time_left_follows_the_rate_so_far(done, seconds, text):
    assert status_text(done, done, seconds) == text
