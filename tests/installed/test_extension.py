"""The zip, installed in a real Blender, with nothing but its own wheels."""

import subprocess
from importlib import import_module

import bpy
import pytest
from support.scenes import add_box, add_quad

PACKAGE = "bl_ext.user_default.directional_ao"


@pytest.fixture
def floor():
    """Selected, with a box standing on its middle."""
    bpy.ops.wm.read_homefile(use_empty=True)
    add_box("Box", location=(0, 0, 0.5)).select_set(False)
    floor = add_quad("Floor", size=4)
    floor.select_set(True)
    return floor


def assert_shaded_by_the_box(path):
    pixels = import_module(f"{PACKAGE}.bake_scripts.blender.data.image_files").read_image(path)
    assert pixels[16, 16, 3] < 0.65
    assert pixels[0, 0] == pytest.approx([0.5, 0.5, 1, 1], abs=0.05)


def run(*command):
    outcome = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=120)
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr


@pytest.mark.parametrize("file_format", ["png", "png16", "tga", "exr"])
def test_the_bake_button_writes_every_format(floor, tmp_path, file_format):
    settings = bpy.context.scene.directional_ao
    settings.size, settings.format, settings.folder = (32, 32), file_format, str(tmp_path)
    assert bpy.ops.directional_ao.bake() == {"FINISHED"}
    assert_shaded_by_the_box(*tmp_path.glob("*_dirao.*"))


def test_the_python_function_writes_exr_beside_blenders_own_openexr(floor, tmp_path):
    package = import_module(PACKAGE)
    report = package.bake([floor], package.BakeSettings(size=32, format="exr"), tmp_path)
    assert_shaded_by_the_box(report.maps[0].path)


def test_blender_has_the_dirao_command(floor, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    arguments = ["bake", tmp_path / "room.blend", "-o", tmp_path, "--size", 32, "--format", "exr"]
    run(bpy.app.binary_path, "--command", "dirao", *arguments)
    assert_shaded_by_the_box(tmp_path / "room" / "Floor_dirao.exr")


def test_the_bundled_wheels_read_particle_files(tmp_path):
    atom = "ATOM  {:5d}  C   MOL A   1    {:8.3f}   0.000   0.000  1.00  0.00           C\n"
    (tmp_path / "chain.pdb").write_text("".join(atom.format(n, 1.5 * n) for n in (1, 2, 3)) + "END\n")
    output = tmp_path / "chain.ply"
    run(bpy.app.binary_path, "--command", "dirao", "particles", tmp_path / "chain.pdb", "-o", output)
    assert b"element vertex 3" in output.read_bytes()


def test_disabling_leaves_nothing_of_ours_registered():
    def ours():
        handlers = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
        functions = [function for each in handlers if isinstance(each, list) for function in each]
        return [
            *(name for name in dir(bpy.types) if name.startswith(("DIRAO", "DIRECTIONAL_AO"))),
            *(name for name in dir(bpy.context.scene) if name.startswith("directional_ao")),
            *(function.__name__ for function in functions if function.__module__.startswith(PACKAGE)),
        ]

    enabled = ours()
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    assert ours() == []
    bpy.ops.preferences.addon_enable(module=PACKAGE)
    assert ours() == enabled != []
