"""The preview keeps up with an artist, in a real window."""

import numpy as np
import pytest
from support.window import PACKAGE

SCENE = f"""
    from mathutils import Quaternion
    dirao = importlib.import_module("{PACKAGE}")
    kept = addon.preview.viewport.kept
    def chosen():
        return bpy.context.scene.directional_ao_preview
    def look_down():
        view = bpy.context.region_data
        view.view_perspective, view.view_rotation, view.view_distance = "ORTHO", Quaternion(), 4
    bpy.ops.mesh.primitive_plane_add(size=4)
    bpy.context.space_data.overlay.show_overlays = False
    chosen().enabled = True
"""
UP, TILTED = (128, 128, 255), (218, 128, 218)
CONVERGED = "kept.live and all(each.live.converged for each in kept.live.values())"


@pytest.fixture
def window(window):
    window.run(SCENE)
    return window


def middle(window, name):
    """The color of the viewport's centre, which must be even: a surface that flickers is not."""
    picture = window.screenshot(name)
    height, width, _ = picture.shape
    patch = picture[height // 2 - 8 : height // 2 + 8, width // 2 - 8 : width // 2 + 8].reshape(-1, 3)
    assert np.ptp(patch, axis=0).max() <= 12
    return pytest.approx(tuple(patch.mean(axis=0)), abs=3)


def test_it_follows_edits_animation_undo_deleting_and_loading(window):
    window.run("chosen().mode = 'bent-normal'; bpy.ops.ed.undo_push()")
    assert middle(window, "preview-flat") == UP
    window.run("""
        from mathutils import Matrix
        bpy.data.meshes["Plane"].transform(Matrix.Rotation(0.785, 4, "Y"))
        bpy.data.meshes["Plane"].update()
        bpy.ops.ed.undo_push()
    """)
    assert middle(window, "preview-edited") == TILTED
    window.point_at_viewport()
    window.key("ctrl+z")
    assert middle(window, "preview-undone") == UP
    window.run("""
        for frame, angle in ((9, 0.785), (1, 0)):
            bpy.context.object.rotation_euler.y = angle
            bpy.context.object.keyframe_insert("rotation_euler", frame=frame)
    """)
    assert middle(window, "preview-first-frame") == UP
    window.run("bpy.context.scene.frame_set(9)")
    assert middle(window, "preview-animated") == TILTED
    window.run(f"bpy.ops.wm.save_mainfile(filepath={str(window.folder / 'preview.blend')!r})")
    window.run("bpy.ops.object.delete()")
    assert middle(window, "preview-deleted") != TILTED
    window.run("bpy.ops.wm.revert_mainfile()")
    assert middle(window, "preview-loaded") == TILTED


def test_it_hides_behind_other_objects_and_goes_with_the_add_on(window):
    window.run("chosen().mode = 'bent-normal'; look_down()")
    window.run("bpy.ops.mesh.primitive_plane_add(size=1, location=(0, 0, 0.05))")
    window.run("bpy.ops.object.mode_set(mode='SCULPT')")  # which the preview leaves to Blender
    assert middle(window, "preview-behind") != UP
    window.run("bpy.ops.object.mode_set(mode='OBJECT')")
    assert middle(window, "preview-in-front") == UP
    window.run("dirao.unregister()")
    try:
        assert middle(window, "preview-disabled") != UP
    finally:
        window.run("dirao.register()")


def test_it_follows_the_scenes_world(window):
    window.run("""
        world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
        world.use_nodes = True
        chosen().mode, chosen().sky, chosen().materials = "directional-ambient", "world", False
    """)
    for color, expected in (((1, 0, 0, 1), (203, 0, 0)), ((0, 0.5, 0, 1), (0, 149, 0))):
        window.run(f"world.node_tree.nodes['Background'].inputs[0].default_value = {color}")
        window.settle()
        window.wait_for("not bpy.app.timers.is_registered(addon.preview.lights._read_worlds)")
        assert middle(window, "preview-world") == expected


def test_holes_show_what_lies_behind_them(window):
    window.run("""
        chosen().mode = "bent-normal"
        look_down()
        bpy.ops.mesh.primitive_plane_add(size=1, location=(0, 0, 1), rotation=(0, 0.785, 0))
        material = bpy.context.object.active_material = bpy.data.materials.new("Leaf")
        material.use_nodes = True
    """)
    assert middle(window, "preview-solid-leaf") == TILTED
    window.run("material.node_tree.nodes['Principled BSDF'].inputs['Alpha'].default_value = 0")
    assert middle(window, "preview-hole") == UP


def test_a_mirrored_and_subdivided_mesh_shows_the_map_of_its_copy(window):
    window.run("""
        look_down()
        floor = bpy.context.object
        floor.modifiers.new("Subdivision", "SUBSURF")
        floor.modifiers.new("Mirror", "MIRROR").use_bisect_axis[0] = True
        bpy.ops.mesh.primitive_plane_add(size=100, location=(0, 0, 0.1))
        bpy.context.object.hide_set(True)
        dirao.bake([floor], dirao.BakeSettings(size=32, quality="draft", distance="none"))
        chosen().mode = "ao"
    """)
    assert window.value("'.Plane_baked' in bpy.data.texts")
    assert middle(window, "preview-copy") == (0, 0, 0)


def test_the_split_screen_and_the_node_group_in_eevee(window):
    window.run("""
        look_down()
        floor = bpy.context.object
        bpy.ops.mesh.primitive_plane_add(size=1000, location=(2.1, 0, 0), rotation=(0, 1.5708, 0))
        bpy.context.object.hide_set(True)
        dirao.bake([floor], dirao.BakeSettings(size=16, quality="final"))
        floor.select_set(True)
        chosen().mode, chosen().occlusion = "ao", "split"
    """)
    picture = window.screenshot("preview-split")
    height, width, _ = picture.shape
    assert picture[height // 2, [width // 4, width // 2], 0] == pytest.approx([255, 128], abs=8)

    window.run("""
        bpy.context.space_data.shading.use_scene_world = True
        bpy.context.scene.view_settings.view_transform = "Standard"
        bpy.context.scene.eevee.taa_samples = 1
        bpy.context.scene.world = bpy.data.worlds.new("White")
        bpy.context.scene.world.color = (1, 1, 1)
    """)
    window.click("directional_ao.add_nodes(", across=0.4)
    window.run("floor.active_material.node_tree.nodes['Principled BSDF'].inputs['IOR'].default_value = 1")
    window.settle()
    window.wait_for("not bpy.app.is_job_running('SHADER_COMPILATION')", seconds=300)
    assert np.mean(middle(window, "preview-eevee").expected) == pytest.approx(
        170, abs=6
    )  # 0.8 x 0.5, in sRGB


def test_live_shading_follows_an_occluder_and_then_rests(window):
    window.run("""
        # A software driver needs minutes for all the lights.
        dirao.bake_scripts.preview.live.occlusion.LIGHT_COUNT = 128
        dirao.bake_scripts.preview.live.occlusion.all_lights.cache_clear()
        chosen().mode = "ao"
        bpy.context.region_data.view_distance = 30
        bpy.ops.mesh.primitive_plane_add(size=1000, location=(0, -2.1, 0), rotation=(1.5708, 0, 0))
        look_down()
    """)
    window.click("live")
    window.wait_for(CONVERGED, seconds=300)
    assert np.mean(middle(window, "live-beside-a-wall").expected) == pytest.approx(128, abs=6)

    window.run("""
        frames = []
        counter = bpy.types.SpaceView3D.draw_handler_add(lambda: frames.append(1), (), "WINDOW", "POST_VIEW")
    """)
    for _ in range(10):
        window.settle()
    window.run("bpy.types.SpaceView3D.draw_handler_remove(counter, 'WINDOW')")
    assert not window.value("frames")

    window.point_at_viewport()
    window.send("key", "g", "y", "minus", "9", "0", "0", "0", "Return")
    window.wait_for(CONVERGED, seconds=300)
    assert middle(window, "live-wall-moved") == (255, 255, 255)

    window.click("live")
    assert not window.value("len(kept.live)")


def test_live_starts_again_for_a_new_occluder_and_for_nothing_else(window):
    window.run("""
        bpy.ops.mesh.primitive_plane_add(size=9, location=(0, 0, 1))
        roof, walls = bpy.context.object, bpy.data.collections.new("Walls")
        roof.select_set(False)
        baking = bpy.context.scene.directional_ao
        baking.occluders, baking.collection = "collection", walls
        chosen().live = True
        def work():
            return next(iter(kept.live.values())).live._steps
    """)
    for change, restarts in (("baking.quality = 'draft'", False), ("walls.objects.link(roof)", True)):
        window.wait_for("len(kept.live)")
        window.run(f"before = work(); {change}")
        window.settle()
        assert window.value("work() is not before") == restarts
    window.run("del before; chosen().enabled = False")
    window.wait_for("not kept.live and not kept.viewport_scenes")
