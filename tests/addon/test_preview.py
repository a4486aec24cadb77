"""What the draw handler keeps and redoes, drawn with no window."""

import bpy
import numpy as np
import pytest
from directional_ao.addon.preview import viewport
from directional_ao.addon.preview.properties import preview_settings
from directional_ao.bake_scripts.core.common.errors import DiraoError
from directional_ao.bake_scripts.preview.drawing import device
from directional_ao.bake_scripts.preview.settings import PreviewSettings
from directional_ao.bake_scripts.preview.shader_nodes.wiring import has_nodes
from support.pictures import add_baked_boxes, displayed, from_above, give_map

VIEW = from_above(20)
ON_THE_FIRST_BOX = (1, 1)


@pytest.fixture
def context(addon, scene):
    device.start()
    scene.directional_ao_preview.enabled, scene.directional_ao_preview.mode = True, "ao"
    context = add_baked_boxes(2)
    bpy.data.objects["Box 0"].scale = (3, 3, 3)
    return context


def draw(context):
    context.view_layer.update()
    target = device.RenderTarget(VIEW.size, ["RGBA32F"])
    with target.bound(clear=True):
        viewport.draw_scene(context, VIEW)
    return displayed(target.read()[..., 0])[ON_THE_FIRST_BOX]


def models():
    (gpu_scene,) = viewport.kept.viewport_scenes.values()
    return [placed.model for placed in gpu_scene.models]


def test_the_panel_starts_with_the_commands_defaults(addon, scene):
    chosen, defaults = vars(preview_settings(scene)), vars(PreviewSettings())
    assert all(chosen[name] == pytest.approx(value) for name, value in defaults.items())


def test_another_frame_uploads_nothing(context, monkeypatch):
    draw(context)
    target = device.RenderTarget(VIEW.size, ["RGBA32F"])
    for upload in ("GPUVertBuf", "GPUUniformBuf", "GPUTexture"):
        monkeypatch.delattr(device, upload)
    with target.bound(clear=True):
        viewport.draw_scene(context, from_above(20, width=2))
    assert target.read().any()


def test_moving_an_object_uploads_only_its_matrix(context):
    assert draw(context) == pytest.approx(0.5, abs=0.004)
    moved, still = models()
    bpy.data.objects["Box 0"].location.y += 0.5
    assert draw(context) == 0
    assert models()[0].shape is moved.shape
    assert models()[1] is still


def test_a_new_map_and_a_deleted_one_show_at_once(context):
    draw(context)
    give_map(bpy.data.objects["Box 0"], (0.5, 0.5, 1), 0.25)
    assert draw(context) == pytest.approx(0.25, abs=0.004)
    bpy.data.batch_remove(bpy.data.images)
    assert draw(context) == pytest.approx(1, abs=0.004)


def test_it_follows_edit_mode_and_leaves_out_hidden_faces(context):
    import bmesh

    box = context.view_layer.objects.active = bpy.data.objects["Box 0"]
    bpy.ops.object.mode_set(mode="EDIT")
    assert 0.35 < draw(context) < 0.5  # partly see-through
    for vertex in bmesh.from_edit_mesh(box.data).verts:
        vertex.co.y += 0.2
    bmesh.update_edit_mesh(box.data)
    assert draw(context) == 0
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.hide()
    draw(context)
    assert not models()[0].shape.submeshes


def test_text_and_linked_duplicates_are_drawn(context):
    bpy.ops.object.text_add()
    for name in ("First", "Second"):
        context.scene.collection.objects.link(bpy.data.objects.new(name, bpy.data.meshes["Cube"]))
    draw(context)
    shapes = {model.owner: model.shape for model in models()}
    assert shapes["First"] is shapes["Second"]
    assert np.ptp(shapes["Text"].box[:, 0]) > 1


def test_a_missing_hdri_is_named_and_the_preview_recovers(context, tmp_path):
    context.scene.directional_ao_preview.hdri = str(tmp_path / "gone.exr")
    for _ in range(2):
        with pytest.raises(DiraoError, match=r"gone\.exr"):
            draw(context)
    context.scene.directional_ao_preview.hdri = ""
    assert draw(context) == pytest.approx(0.5, abs=0.004)


def test_the_buttons_add_and_remove_the_node_group(context):
    material = bpy.context.object.active_material
    assert bpy.ops.directional_ao.add_nodes() == {"FINISHED"}
    assert has_nodes(material)
    assert not context.scene.directional_ao_preview.enabled
    bpy.ops.directional_ao.remove_nodes()
    assert not has_nodes(material)
