"""Python, the command and the button."""

import json
from dataclasses import replace

import bpy
import directional_ao
import pytest
from directional_ao import BakeSettings, DiraoError, ExportSettings
from directional_ao.bake_scripts.batch.workers import bake_file
from directional_ao.bake_scripts.blender.data.stored_maps import stored_maps
from directional_ao.bake_scripts.cli.main import main
from directional_ao.bake_scripts.export import pipeline
from directional_ao.bake_scripts.export.pipeline import to_bake
from PIL import Image
from support.exports import add_animated_rig, add_valley, export_here, store_map
from support.library import bake, write_obj
from support.scenes import add_material, add_quad
from support.unity import import_model


def state():
    kinds = "objects", "meshes", "materials", "images", "actions", "scenes"
    rig = bpy.data.objects["Rig"]
    return (
        {kind: getattr(bpy.data, kind).keys() for kind in kinds},
        (rig.data.pose_position, rig.animation_data.action, tuple(rig.pose.bones[0].rotation_quaternion)),
        (len(bpy.data.objects["Valley"].data.polygons), bpy.context.mode),
    )


def test_python_leaves_the_open_file_as_it_was(scene, tmp_path):
    valley = add_valley()
    add_material(valley)
    add_animated_rig(valley)
    store_map(valley)
    bpy.context.view_layer.objects.active = valley
    bpy.ops.object.mode_set(mode="EDIT")
    before = state()
    report = directional_ao.export([valley], None, str(tmp_path), BakeSettings(size=8))
    assert state() == before
    assert list(import_model(report.model, tmp_path)[1]) == ["Paint"]


def test_the_command_bakes_what_has_no_map(scene, tmp_path, capfd):
    add_quad("New", location=(5, 0, 0))
    store_map(add_quad("Old"))
    source = tmp_path / "props.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(source))
    saved = source.read_bytes()
    capfd.readouterr()
    assert main(["export", str(source), "-o", str(tmp_path / "out"), "--size", "8", "--json"]) == 0
    assert json.loads(capfd.readouterr().out)["model"] == str(tmp_path / "out/props/props.fbx")
    renderers, materials = import_model(tmp_path / "out/props/props.fbx", tmp_path)
    assert [renderers[name].shade(materials)[1][0] for name in ("New", "Old")] == pytest.approx([1, 0.6])
    assert source.read_bytes() == saved


def test_a_mesh_that_changed_after_its_bake_is_exported_only_on_request(scene, tmp_path):
    quad, new = store_map(add_quad("Quad")), add_quad("New", location=(50, 0, 0))
    quad.data.vertices[0].co.z = 0.1
    with pytest.raises(DiraoError, match='"Quad" changed after the bake'):
        directional_ao.export([quad, new], None, tmp_path / "out")
    assert not stored_maps(new)

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    command = ["export", str(tmp_path / "a.blend"), "-o", str(tmp_path / "out"), "--size", "8"]
    assert main(command) == 1
    assert not list((tmp_path / "out").iterdir())
    for flag, ao in (("--outdated-maps", 0.6), ("--rebake", 1)):
        assert main([*command, flag]) == 0
        renderers, materials = import_model(tmp_path / "out/a/a.fbx", tmp_path)
        assert renderers["Quad"].shade(materials)[1][0] == pytest.approx(ao, abs=0.05)


def test_a_relief_still_fits_a_mesh_that_has_changed(scene, tmp_path):
    tiled = add_quad("Tiled")
    Image.new("L", (8, 8)).save(tmp_path / "height.png")
    directional_ao.relief(tmp_path / "height.png", objects=[tiled])
    tiled.data.vertices[0].co.z = 0.1
    assert directional_ao.export([tiled], None, tmp_path).model.is_file()


@pytest.mark.parametrize("uvs", [True, False])
def test_the_command_exports_the_maps_of_an_earlier_bake(scene, tmp_path, capfd, uvs):
    source = write_obj(tmp_path / "corner.obj", uvs=uvs)
    assert bake(source, "-o", tmp_path / "maps")[0] == 0
    assert main(["export", str(source), "--maps", str(tmp_path / "maps"), "-o", str(tmp_path / "out")]) == 0
    assert "warning" not in capfd.readouterr().err
    (baked,), (exported,) = (list((tmp_path / name).rglob("*.png")) for name in ("maps", "out"))
    assert Image.open(exported).getchannel("A").tobytes() == Image.open(baked).getchannel("A").tobytes()


def test_high_poly_meshes_and_bare_curves_are_neither_baked_nor_exported(scene, tmp_path):
    bpy.ops.curve.primitive_bezier_circle_add()
    objects = [bpy.context.object, store_map(add_quad("Sign_low")), add_quad("Sign_high")]
    assert not to_bake(objects, BakeSettings())
    assert list(import_model(export_here(objects, tmp_path).model, tmp_path)[0]) == ["Sign_low"]


def test_impossible_requests_are_refused_before_any_work(scene, tmp_path):
    with pytest.raises(DiraoError, match="Only Unity takes an object-space map"):
        ExportSettings(to="godot", space="object")
    quad = add_quad("Quad")
    with pytest.raises(DiraoError, match=r"name a folder or a \.unitypackage file"):
        directional_ao.export([quad], None, tmp_path / "a.fbx")
    assert not stored_maps(quad)


def test_the_settings_may_be_of_the_callers_own_class(scene, tmp_path):
    class StudioSettings(ExportSettings):
        pass

    report = directional_ao.export([store_map(add_quad("Quad"))], StudioSettings(to="gltf"), tmp_path)
    assert report.model.suffix == ".glb"


def test_a_batch_gives_a_warning_of_both_the_bake_and_the_export_once(scene, tmp_path, monkeypatch):
    bake_maps = bake_file.bake_maps
    monkeypatch.setattr(bake_file, "bake_maps", lambda *given: replace(bake_maps(*given), warnings=["Both"]))
    monkeypatch.setitem(
        pipeline.EXPORTERS, "gltf", lambda job: job.report.warnings.extend(["Both", "Export"])
    )
    _, report = bake(write_obj(tmp_path / "a.obj"), "-o", tmp_path / "out", "--export", "gltf")
    assert report["assets"][0]["warnings"] == ["Both", "Export"]
