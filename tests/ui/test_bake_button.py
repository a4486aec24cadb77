"""An artist at the Bake panel, in a real window."""

import time

import numpy as np
import psutil
import pytest

BAKE = "directional_ao.bake("
RUNNING = "addon.common.jobs.running is not None"
HAS_MAP = "'directional_ao' in bpy.data.objects['Suzanne']"
SCENE = """
    bpy.ops.mesh.primitive_plane_add(size=5, location=(0, 0, -0.97))
    bpy.ops.mesh.primitive_monkey_add()
    bpy.ops.object.shade_smooth()
    bpy.ops.object.select_all(action="SELECT")
    bpy.context.region_data.view_distance = 6
    bpy.context.space_data.overlay.show_overlays = False
    bpy.context.scene.directional_ao.size = (128, 128)
    bpy.ops.ed.undo_push()
"""


@pytest.fixture
def window(window):
    window.run(SCENE)
    return window


def bake(window):
    window.click(BAKE, across=0.4)
    window.wait_for(f"not {RUNNING}")


def start_long_bake(window):
    """Returns the background Blender, once it is at work."""
    window.run("settings = bpy.context.scene.directional_ao; settings.size_menu = '8192'")
    window.run("settings.quality = 'final'")
    window.click(BAKE, across=0.4)
    window.wait_for("addon.common.jobs.running.first_heard")
    (worker,) = (
        child
        for child in psutil.Process(window.process.pid).children(recursive=True)
        if "--serve" in child.cmdline()
    )
    return worker


def assert_nothing_is_left(window, worker):
    assert not window.value(RUNNING)
    assert not worker.is_running()
    assert not list((window.folder / "temp").glob("dirao-*"))
    assert not window.value("[image.name for image in bpy.data.images if 'dirao' in image.name]")


def notices(window):
    return window.value("addon.common.notices.current")


def test_one_click_bakes_and_lights_and_one_undo_takes_it_back(window):
    before = window.screenshot("before-bake")
    bake(window)
    after = window.screenshot("after-bake")
    assert notices(window)[0][1].startswith("Baked 2 maps")
    assert (np.abs(after - before).max(axis=-1) > 10).mean() > 0.2

    window.point_at_viewport()
    window.key("ctrl+z")
    assert not window.value(HAS_MAP)
    assert np.abs(window.screenshot("after-undo") - before).mean() < 1
    window.key("ctrl+shift+z")
    assert np.abs(window.screenshot("after-redo") - after).mean() < 1


def test_the_preview_modes_show_the_map(window):
    bake(window)
    pictures = {}
    window.point_at("mode")
    while (mode := window.value("bpy.context.scene.directional_ao_preview.mode")) not in pictures:
        pictures[mode] = window.screenshot(f"mode-{mode}")
        window.send("keydown", "ctrl", "click", 5, "keyup", "ctrl")  # the wheel steps through a menu
    assert len({picture.tobytes() for picture in pictures.values()}) == len(pictures) > 10

    height, width, _ = pictures["ao"].shape
    head = np.s_[height * 2 // 5 : height * 3 // 5, width * 2 // 5 : width * 3 // 5]
    ao, bent = pictures["ao"][head], pictures["bent-normal"][head]
    assert np.ptp(ao, axis=-1).max() <= 2 and ao.max() > 240 and ao.min() < 130
    assert np.ptp(bent, axis=-1).mean() > 60


def test_escape_stops_a_bake_and_leaves_nothing(window):
    window.run(f"bpy.context.scene.directional_ao.folder = {str(window.folder / 'maps')!r}")
    window.point_at_viewport()
    window.send("key", "g", "0", "Return")
    worker = start_long_bake(window)

    still = window.screenshot("baking")
    window.point_at_viewport()
    window.key("KP_7")
    assert np.abs(window.screenshot("baking-from-above") - still).mean() > 5, "the window is not live"

    window.key("Escape")
    assert_nothing_is_left(window, worker)
    assert not (window.folder / "maps").exists()
    assert window.value("bpy.data.is_dirty"), "Blender would quit without asking to save"
    window.screenshot("cancelled")


def test_the_cancel_button_stops_a_bake(window):
    worker = start_long_bake(window)
    window.click("directional_ao.cancel", across=0.83)
    assert_nothing_is_left(window, worker)


def test_a_killed_bake_says_why_and_the_button_works_again(window):
    worker = start_long_bake(window)
    worker.kill()
    window.wait_for(f"not {RUNNING}")
    assert_nothing_is_left(window, worker)
    ((kind, text),) = notices(window)
    assert kind == "error" and "killed" in text
    window.screenshot("killed")
    window.key("Escape")  # closes the message
    window.run("bpy.context.scene.directional_ao.size = (32, 32)")
    bake(window)
    assert window.value(HAS_MAP)


def test_loading_another_file_stops_a_bake(window):
    worker = start_long_bake(window)
    window.new_file()
    assert_nothing_is_left(window, worker)


def test_disabling_the_add_on_stops_a_bake(window):
    worker = start_long_bake(window)
    window.run("bpy.ops.preferences.addon_disable(module=addon.__package__.removesuffix('.addon'))")
    window.point_at_viewport()
    window.key("Escape")
    assert_nothing_is_left(window, worker)
    window.run("bpy.ops.preferences.addon_enable(module=addon.__package__.removesuffix('.addon'))")


def test_a_result_waits_for_the_end_of_a_drag_in_edit_mode(window):
    window.point_at_viewport()
    window.key("Tab")
    window.click(BAKE, across=0.4)
    window.point_at_viewport()
    window.key("g")
    window.wait_for("addon.common.jobs.running.worker.poll()")
    time.sleep(0.5)
    assert not window.value(HAS_MAP)
    window.key("Escape")  # ends the drag, and not the bake
    window.wait_for(HAS_MAP)
    assert window.value("bpy.context.mode") == "EDIT_MESH"
    window.screenshot("edit-mode")
    window.key("Tab")
    assert not window.value("addon.bake.staleness.has_changed(bpy.context.object)")


def test_check_speaks_before_any_bake(window):
    window.run("layers = bpy.context.object.data.uv_layers; layers.remove(layers[0])")
    window.click("directional_ao.check", across=0.8)
    window.wait_for(f"not {RUNNING}")
    assert any("new UV layer" in text for _, text in notices(window))
    assert not window.value(HAS_MAP)
    window.screenshot("checked")


def test_a_saved_preset_brings_the_settings_back(window):
    window.run("bpy.ops.directional_ao.add_preset(name='Mine')")
    window.run("bpy.ops.directional_ao.use_preset(preset='hero')")
    (path,) = (window.folder / "profile").rglob("Mine.py")
    window.run(f"bpy.ops.script.execute_preset(filepath={str(path)!r}, menu_idname='DIRAO_PT_presets')")
    assert window.value("bpy.context.scene.directional_ao.size") == [128, 128]
    assert window.value("bpy.context.scene.directional_ao.quality") == "standard"
