"""What a second run skips, and what it spares."""

import json
import os
import shutil

import bpy
import pytest
from directional_ao.bake_scripts.batch import receipt
from PIL import Image
from support.library import bake, snapshot, write_blend, write_obj
from support.scenes import add_box


def status(*arguments):
    (asset,) = bake(*arguments)[1]["assets"]
    return asset["error"] or asset["status"]


def test_content_decides_and_dates_do_not(tmp_path, monkeypatch):
    model, out = write_obj(tmp_path / "lib/corner.obj"), tmp_path / "lib/out"
    assert status(model, "-o", out) == "baked"
    before = snapshot(out)
    os.utime(model, (1, 1))
    assert status(model, "-o", out) == "up to date"
    assert snapshot(out) == before

    moved = shutil.copytree(tmp_path / "lib", tmp_path / "moved")
    assert status(moved / "corner.obj", "-o", moved / "out") == "up to date"

    assert status(model, "-o", out, "--force") == "baked"
    assert snapshot(out)["corner/Corner_dirao.png"] == before["corner/Corner_dirao.png"]

    write_obj(model, wall=2.0)
    os.utime(model, (1, 1))
    assert status(model, "-o", out) == "baked"
    (out / "corner/Corner_dirao.png").unlink()
    assert status(model, "-o", out) == "baked"
    monkeypatch.setattr(receipt, "VERSION", "99.0")
    assert status(model, "-o", out) == "baked"
    assert status(model, "-o", out, "--format", "tga") == "baked"
    assert {path.suffix for path in (out / "corner").glob("C*")} == {".png", ".tga"}


def obj_with_a_library(folder):
    (folder / "my paint.mtl").write_text("newmtl Paint\n")
    return write_obj(folder / "a.obj", extra="mtllib my paint.mtl"), folder / "my paint.mtl"


def obj_with_a_missing_texture(folder):
    (folder / "a.mtl").write_text("newmtl Paint\nmap_Kd wood.png\n")
    return write_obj(folder / "a.obj", extra="mtllib a.mtl\nusemtl Paint"), folder / "wood.png"


def gltf_with_a_buffer(folder):
    add_box("Cube")
    bpy.ops.export_scene.gltf(filepath=str(folder / "a é.gltf"), export_format="GLTF_SEPARATE")
    return folder / "a é.gltf", folder / "a é.bin"


def usd_with_a_sublayer(folder):
    add_box("Cube")
    bpy.ops.wm.usd_export(filepath=str(folder / "part.usda"))
    (folder / "a.usda").write_text("#usda 1.0\n(\n subLayers = [@part.usda@]\n)\n")
    return folder / "a.usda", folder / "part.usda"


def blend_with_a_library(folder):
    library = write_blend(folder / "library.blend")
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.objects = ["Cube"]
    bpy.context.scene.collection.objects.link(linked.objects[0])
    bpy.data.objects["Cube", None].location.x = 3
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "a.blend"))
    return folder / "a.blend", library


@pytest.mark.parametrize(
    "build",
    [
        obj_with_a_library,
        obj_with_a_missing_texture,
        gltf_with_a_buffer,
        usd_with_a_sublayer,
        blend_with_a_library,
    ],
)
def test_a_change_in_a_file_that_it_refers_to_bakes_it_again(build, scene, tmp_path):
    model, other = build(tmp_path)
    assert [status(model, "-o", tmp_path / "out") for _ in range(2)] == ["baked", "up to date"]
    if other.exists():
        other.write_bytes(other.read_bytes() + b"\n")
    else:
        Image.new("RGB", (4, 4)).save(other)
    assert status(model, "-o", tmp_path / "out") == "baked"


def test_a_failure_keeps_the_last_good_result(tmp_path):
    model, out = write_obj(tmp_path / "corner.obj"), tmp_path / "out"
    bake(model, "-o", out)
    before = snapshot(out)
    model.write_text("# nothing")
    assert "no mesh" in status(model, "-o", out)
    assert snapshot(out) == before


@pytest.mark.parametrize("receipt_lost", [False, True])
def test_an_edited_output_is_kept_aside(tmp_path, receipt_lost):
    model, out = write_obj(tmp_path / "corner.obj"), tmp_path / "out"
    bake(model, "-o", out)
    (out / "corner/Corner_dirao.png").write_bytes(b"a night of painting")
    if receipt_lost:  # as hidden files are, by many a copy
        (out / "corner" / receipt.RECEIPT_FILE).unlink()
    (asset,) = bake(model, "-o", out)[1]["assets"]
    (kept,) = out.glob("corner/*.bak")
    assert kept.read_bytes() == b"a night of painting"
    assert kept.name in asset["warnings"][-1]


def test_a_texture_of_the_input_is_never_replaced(tmp_path):
    (tmp_path / "a").mkdir()
    Image.new("RGB", (4, 4)).save(tmp_path / "a/Corner_dirao.png")
    (tmp_path / "a.mtl").write_text("newmtl Paint\nmap_Kd a/Corner_dirao.png\n")
    model = write_obj(tmp_path / "a.obj", extra="mtllib a.mtl\nusemtl Paint")
    before = snapshot(tmp_path)
    assert "left alone" in status(model, "-o", tmp_path)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "text", ["", "[]", '{"source": "x"', json.dumps({"source": "../../corner.obj", "outputs": 3})]
)
def test_a_damaged_receipt_means_baking_again(text, tmp_path):
    model, out = write_obj(tmp_path / "corner.obj"), tmp_path / "out"
    bake(model, "-o", out)
    (out / "corner" / receipt.RECEIPT_FILE).write_text(text)
    assert status(model, "-o", out) == "baked"
