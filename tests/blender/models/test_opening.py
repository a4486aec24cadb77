import bpy
import numpy as np
import pytest
from directional_ao import DiraoError
from directional_ao.bake_scripts.bake.plan.object_choice import choose_objects
from directional_ao.bake_scripts.blender.data.quiet import quiet
from directional_ao.bake_scripts.blender.data.stored_maps import stored_maps
from directional_ao.bake_scripts.blender.models.opening import open_model
from directional_ao.bake_scripts.export.written_model import write_model
from PIL import Image
from support.plans import (
    add_duplicate,
    add_quads,
    add_rig,
    planned,
    quick_bake,
    textured_material,
    world_points,
)
from support.scenes import add_box, add_material, add_quad

EXPORTERS = {
    ".blend": lambda path: bpy.ops.wm.save_as_mainfile(filepath=path),
    ".glb": lambda path: bpy.ops.export_scene.gltf(filepath=path),
    ".gltf": lambda path: bpy.ops.export_scene.gltf(filepath=path, export_format="GLTF_SEPARATE"),
    ".fbx": lambda path: bpy.ops.export_scene.fbx(filepath=path, add_leaf_bones=False),
    ".obj": lambda path: bpy.ops.wm.obj_export(filepath=path),
    ".usdc": lambda path: bpy.ops.wm.usd_export(filepath=path, export_animation=bool(bpy.data.actions)),
    ".usdz": lambda path: bpy.ops.wm.usd_export(filepath=path),
}


def save_as(path):
    EXPORTERS[path.suffix](str(path))
    return path


@pytest.mark.parametrize("suffix", EXPORTERS)
def test_every_format_opens_silently_under_an_odd_name(scene, tmp_path, capfd, suffix):
    add_box("Box", size=(1, 2, 3))
    with quiet():  # or the exporter's words wait in C's buffer
        path = save_as(tmp_path / f"model{suffix}").rename(tmp_path / f"Mön 模型 [1] #2{suffix.upper()}")
    capfd.readouterr()
    open_model(path)
    part = planned(choose_objects(), pose="current").receiver.part
    assert capfd.readouterr() == ("", "")
    assert np.ptp(world_points(part), axis=0) == pytest.approx([1, 2, 3], abs=1e-4)


@pytest.mark.parametrize("suffix", EXPORTERS)
def test_a_damaged_file_gives_one_line(scene, tmp_path, suffix):
    add_box("Box")
    path = save_as(tmp_path / f"model{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 4])
    with pytest.raises(DiraoError, match=r"^[^\n]+$"):
        open_model(path)
        choose_objects()


def test_wrong_paths_and_names_are_explained(scene, tmp_path):
    with pytest.raises(DiraoError, match="Cannot read"):
        open_model(tmp_path / "absent.glb")
    with pytest.raises(DiraoError, match="is not a model"):
        open_model(tmp_path / "notes.txt")
    with pytest.raises(DiraoError, match="no mesh"):
        choose_objects()
    add_box("Hull")
    with pytest.raises(DiraoError, match='Did you mean "Hull"'):
        choose_objects(["hul"])


def test_scripts_run_only_when_trusted(scene, tmp_path):
    script = bpy.data.texts.new("script.py")
    script.write("import bpy; bpy.data.meshes.new('It ran')")
    script.use_module = True
    path = save_as(tmp_path / "model.blend")
    for trusted in (True, False):
        open_model(path, trusted)
        assert ("It ran" in bpy.data.meshes) == trusted


def test_opening_keeps_the_users_cycles_preferences(scene, tmp_path):
    add_box("Box")
    paths = [save_as(tmp_path / name) for name in ("model.obj", "model.blend")]
    bpy.context.preferences.addons["cycles"].preferences.peer_memory = True
    for path in paths:
        open_model(path)
    preferences = bpy.context.preferences.addons["cycles"].preferences
    kept, preferences.peer_memory = preferences.peer_memory, False
    assert kept


@pytest.mark.parametrize("suffix", EXPORTERS)
def test_the_written_model_has_the_new_layer_and_its_textures_after_moving(scene, tmp_path, suffix):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "paint.png")
    quads = add_quads("Quads", [(0, 0)] * 2)
    quads.data.materials.append(textured_material("Paint", bpy.data.images.load(str(tmp_path / "paint.png"))))
    source = save_as(tmp_path / f"model{suffix}")
    content = source.read_bytes()
    open_model(source)
    quick_bake(choose_objects(), tmp_path / "out")
    baked_uvs = planned(choose_objects(), size=32).receiver.part.uvs
    written = write_model(source, tmp_path / "out").model
    assert written.name == f"model_dirao{'.glb' if suffix == '.obj' else suffix}"
    open_model((tmp_path / "out").rename(tmp_path / "moved") / written.name)
    result = planned(choose_objects(), size=32)
    assert (result.notes, source.read_bytes()) == ([], content)
    assert np.sort(result.receiver.part.uvs, None) == pytest.approx(np.sort(baked_uvs, None), abs=1e-5)
    assert sorted(image.size[0] for image in bpy.data.images) == ([8, 32] if suffix == ".blend" else [8])


def test_an_obj_without_uvs_stays_an_obj(scene, tmp_path):
    add_quad("Quad", uvs=None)
    open_model(source := save_as(tmp_path / "model.obj"))
    quick_bake(choose_objects(), tmp_path)
    assert write_model(source, tmp_path).model.read_text().count("\nvt ") == 4


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".usdc"])
def test_an_import_is_baked_at_rest_and_written_with_its_animation(scene, tmp_path, suffix):
    bone = add_rig(quad := add_quad("Quad", uvs=None)).pose.bones[0]
    quad.parent = bone.id_data
    for frame, height in ((1, 0), (10, 3)):
        bone.location.y = height
        bone.keyframe_insert("location", frame=frame)
    scene.frame_end = 12

    def final_heights():
        bpy.context.scene.frame_set(20)
        return world_points(planned(choose_objects(), pose="current").receiver.part)[:, 2]

    open_model(source := save_as(tmp_path / f"model{suffix}"))
    quick_bake(choose_objects(), tmp_path)
    written = write_model(source, tmp_path).model
    assert final_heights() == pytest.approx([0] * 4, abs=1e-3)
    open_model(written)
    bpy.data.armatures[0].pose_position = "POSE"
    assert final_heights() == pytest.approx([3] * 4, abs=1e-3)


def test_baked_copies_take_their_objects_places_in_an_exported_model(scene, tmp_path):
    add_duplicate(add_quad("Tile"), 20)
    open_model(source := save_as(tmp_path / "model.glb"))
    quick_bake(choose_objects(), tmp_path, texture_set="atlas")
    assert stored_maps(choose_objects()[0])[0].baked_mesh
    open_model(write_model(source, tmp_path).model)
    assert [obj.name for obj in choose_objects()] == ["Tile", "Tile.001"]
    assert planned(choose_objects(), texture_set="atlas").notes == []


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".usdc"])
def test_the_written_model_has_the_color_attribute(scene, tmp_path, suffix):
    add_quad("Quad")
    open_model(source := save_as(tmp_path / f"model{suffix}"))
    quick_bake(choose_objects(), tmp_path, target="vertex")
    open_model(write_model(source, tmp_path).model)
    field = "color_srgb" if suffix == ".fbx" else "color"  # the numbers in the file
    colors = [getattr(each.data[0], field) for each in choose_objects()[0].data.color_attributes]
    assert pytest.approx([0.5, 0.5, 1, 1], abs=0.01) in [sorted(color) for color in colors]


@pytest.mark.parametrize("suffix", [".obj", ".mtl", ".usda"])
@pytest.mark.parametrize(
    ("encoding", "newline", "cause"),
    [
        ("utf-8-sig", "\n", "byte order mark hides"),
        ("utf-16", "\r\n", "in UTF-16"),
        ("utf-8", "\r", "CR alone"),
    ],
)
def test_text_that_blender_would_misread_is_refused_by_its_cause(
    scene, tmp_path, suffix, encoding, newline, cause
):
    add_material(add_box("Box"))
    model = tmp_path / ("a.usda" if suffix == ".usda" else "a.obj")
    EXPORTERS[".usdc" if suffix == ".usda" else ".obj"](str(model))
    file = model.with_suffix(suffix)
    lines = [line for line in file.read_text().splitlines(True) if line.strip() and line[:2] != "# "]
    file.write_text("".join(lines), encoding, newline=newline)
    with pytest.raises(DiraoError, match=f'"{file.name}": .*{cause}'):
        open_model(model)


def test_an_obj_from_notepad_is_the_same_as_the_clean_one(scene, tmp_path):
    add_box("Box", size=(1, 2, 3))
    model = save_as(tmp_path / "a.obj")
    model.write_text(model.read_text(), "utf-8-sig", newline="\r\n")
    open_model(model)
    assert np.ptp(world_points(planned(choose_objects(["Box"])).receiver.part), axis=0) == pytest.approx(
        [1, 2, 3]
    )


def test_an_importer_that_is_switched_off_stays_off(scene, tmp_path):
    add_box("Box")
    model = save_as(tmp_path / "a.glb")
    bpy.ops.preferences.addon_disable(module="io_scene_gltf2")
    try:
        with pytest.raises(DiraoError, match="switched off"):
            open_model(model)
    finally:
        bpy.ops.preferences.addon_enable(module="io_scene_gltf2")
