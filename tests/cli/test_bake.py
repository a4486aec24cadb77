import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.blender.data.image_files import read_image
from directional_ao.bake_scripts.blender.models.opening import open_model
from directional_ao.bake_scripts.cli import demo
from directional_ao.bake_scripts.cli.main import main
from support.library import QUICK, bake, write_blend, write_obj
from support.processes import dirao
from support.scenes import add_box

EXPORTERS = {
    ".blend": "wm.save_as_mainfile",
    ".glb": "export_scene.gltf",
    ".fbx": "export_scene.fbx",
    ".obj": "wm.obj_export",
    **dict.fromkeys((".usda", ".usdc", ".usdz"), "wm.usd_export"),
}


def test_one_model_names_its_map_and_its_device(tmp_path):
    write_obj(tmp_path / "my corner.obj")
    run = dirao("bake", "my corner.obj", "-o", "maps", *QUICK, cwd=tmp_path)
    assert run.returncode == 0
    assert run.stdout.startswith(f"{Path('maps/my corner/Corner_dirao.png')}  (object space, unity axes")
    assert "CPU" in run.stderr
    assert [path.name for path in (tmp_path / "maps").iterdir()] == ["my corner"]

    bake(tmp_path / "my corner.obj", "-o", tmp_path / "again")
    first, second = tmp_path.glob("*/my corner/Corner_dirao.png")
    assert first.read_bytes() == second.read_bytes()


def test_handing_out_work_needs_neither_blender_nor_numpy():
    code = "import sys, directional_ao.bake_scripts.cli.bake; assert not {'bpy', 'numpy'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_added_uvs_come_with_a_model_that_has_them(tmp_path):
    _, report = bake(write_obj(tmp_path / "bare.obj", uvs=False), "-o", tmp_path)
    assert "bare_dirao.obj" in report["assets"][0]["files"]
    open_model(tmp_path / "bare/bare_dirao.obj")
    assert bpy.data.objects["Corner"].data.uv_layers


def test_a_written_blend_finds_its_map(tmp_path):
    assert demo.demo(tmp_path, size=64) == 0
    open_model(tmp_path / "rotunda/rotunda_dirao.blend")
    (image,) = bpy.data.images
    assert Path(bpy.path.abspath(image.filepath)).samefile(tmp_path / "rotunda/Rotunda_dirao.png")


def test_the_open_file_and_chosen_objects(scene, tmp_path):
    add_box("Crate")
    add_box("Lid", location=(0, 0, 2))
    bpy.ops.object.empty_add()  # as after importing a rig, the active object is no mesh
    _, report = bake("-o", tmp_path, "--object", "Lid")
    assert report["assets"][0]["files"] == ["Lid_dirao.png"]
    status, report = bake("-o", tmp_path, "--object", "Crat")
    assert status == 1
    assert 'Did you mean "Crate"' in report["assets"][0]["error"]


def test_kept_passes_composite_to_the_same_map(tmp_path):
    options = ("--keep-passes", "--format", "exr", "--axes", "gltf")
    (asset,) = bake(write_obj(tmp_path / "a.obj"), "-o", tmp_path, *options)[1]["assets"]
    (baked,) = asset["maps"]
    skies = [str(tmp_path / "a" / baked["passes"][name]) for name in ("positive", "negative")]
    assert main(["composite", *skies, "-o", str(tmp_path / "again.exr")]) == 0
    assert read_image(tmp_path / "again.exr") == pytest.approx(
        read_image(tmp_path / "a" / baked["path"]), abs=1e-3
    )


@pytest.mark.parametrize("engine", ["unity", "gltf"])
def test_it_exports_as_it_goes(engine, tmp_path):
    model = write_obj(tmp_path / "a.obj")
    (asset,) = bake(model, "-o", tmp_path / "out", "--export", engine)[1]["assets"]
    assert any(name.startswith(f"{engine}/") and name.endswith((".fbx", ".glb")) for name in asset["files"])
    for meta in tmp_path.rglob("*.meta"):
        meta.write_text("as Unity rewrote it")
    assert bake(model, "-o", tmp_path / "out", "--export", engine)[1]["counts"]["up to date"] == 1


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["a.obj"], 2, "-o DIR"),
        (["a.obj", "-o", "out", "--size", "100000"], 2, "16384"),
        (["a.obj", "-o", "out", "--quality", "best"], 2, "draft, standard, high, final"),
        (["missing.toml"], 2, "missing.toml"),
        (["missing.obj", "-o", "out"], 1, "missing.obj"),
        (["*.fbx", "-o", "out"], 1, "no model"),
        (["a.obj", "-o", "a.obj/out"], 1, "Cannot write"),
    ],
)
def test_a_mistake_gets_one_line_and_its_status(arguments, status, message, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(write_obj(tmp_path / "a.obj").parent)
    assert main(["bake", *arguments]) == status
    printed = capfd.readouterr()
    (line,) = printed.err.splitlines()
    assert message in line
    assert not printed.out


def test_damaged_files_of_every_format_get_one_line_each(scene, tmp_path):
    add_box("Crate")
    for suffix, operator in EXPORTERS.items():
        group, name = operator.split(".")
        getattr(getattr(bpy.ops, group), name)(filepath=str(tmp_path / f"whole{suffix}"))
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "whole.gltf"), export_format="GLTF_SEPARATE")
    for suffix in (*EXPORTERS, ".gltf"):
        whole = (tmp_path / f"whole{suffix}").read_bytes()
        for damaged in (b"", whole[: len(whole) // 3], np.random.default_rng(0).bytes(len(whole))):
            (tmp_path / f"damaged{suffix}").write_bytes(damaged)
            status, report = bake(tmp_path / f"damaged{suffix}", "-o", tmp_path / "out")
            error = report["assets"][0]["error"]
            assert status == 1, suffix
            assert not any(sign in error for sign in ("\n", "Traceback", "Unexpected"))
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("6/7 2/6", ""),
        ("6/7 2", "cut short"),
        ("6/7 2/", "cut short"),
        ("", "cut short"),
        ("\0\0\n", "damaged"),
    ],
)
def test_an_obj_that_ends_in_the_middle_of_a_face_is_refused(ending, message, tmp_path):
    model = write_obj(tmp_path / "a.obj")
    model.write_text(model.read_text().replace("6/7 2/6\n", ending))
    status, report = bake(model, "-o", tmp_path)
    assert status == bool(message)
    assert message in report["assets"][0]["error"]


def test_the_launcher_bakes_the_open_file_and_sets_the_exit_status(tmp_path):
    launcher = Path(demo.__file__).parents[1] / "dirao.py"
    model = write_blend(tmp_path / "a.blend")
    code = f"import bpy, runpy; bpy.ops.wm.open_mainfile(filepath={str(model)!r}); "
    code += f"runpy.run_path({str(launcher)!r}, run_name='__main__')"
    command = [sys.executable, "-c", code, "--", "bake", "-o", tmp_path, *QUICK, "--object", "Cub"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert run.returncode == 1
    assert 'Did you mean "Cube"' in run.stderr
