"""What an export does to a project that people work in."""

import re
import tarfile

import bpy
import pytest
import yaml
from directional_ao import DiraoError
from directional_ao.bake_scripts.export.engines.unity.assets import quoted
from hypothesis import given
from hypothesis import strategies as st
from support.exports import export_here, store_map
from support.scenes import add_material, add_quad
from support.unity import assets_by_guid, import_model, make_project, read_meta


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "Game")


def export(path, color=(1, 0, 0, 1), size=4, object_name="Crate", material="Paint", **options):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    crate = store_map(add_quad(object_name), size=size)
    add_material(crate, material).inputs["Base Color"].default_value = color
    return export_here([crate], path, **options)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_every_guid_resolves_and_the_map_is_data(project):
    export(project / "Assets/Props", size=48)
    assets = assets_by_guid(project)
    assert set(assets.values()) == {path for path in contents(project / "Assets") if path.suffix != ".meta"}
    for path in (*project.rglob("*.mat"), *project.rglob("*.meta")):
        assert set(re.findall(r"guid: (\w+)", path.read_text())) <= set(assets)
    assert (project / "Assets/DirectionalAO/Shaders/DirectionalAO.shader").exists()
    importer = read_meta(project / "Assets/Props/Crate/Textures/Crate_dirao.png")["TextureImporter"]
    assert (importer["mipmaps"]["sRGBTexture"], importer["alphaIsTransparency"], importer["alphaUsage"]) == (
        0,
        0,
        1,
    )
    (platform,) = importer["platformSettings"]
    assert (platform["maxTextureSize"], platform["textureCompression"]) == (64, 2)


def test_guids_never_change(project):
    export(project)
    assert read_meta(project / "Assets/Crate/Crate.fbx")["guid"] == "983811665a345913b7aa19bfb280953b"
    assert (
        read_meta(project / "Assets/Crate/Materials/Paint.mat")["guid"] == "e9dc554012755d7288c992cc7ed4385d"
    )


def test_models_of_one_name_in_two_folders_stay_apart(project):
    export(project / "Assets/A")
    export(project / "Assets/B")
    assert len(assets_by_guid(project)) == len(list(project.rglob("*.meta")))
    assert len(list(project.rglob("*.fbx"))) == 2 and len(list(project.rglob("*.shader"))) == 1


def test_another_model_of_the_same_name_is_not_replaced(project):
    export(project, name="Props")
    with pytest.raises(DiraoError, match="holds other objects"):
        export(project, name="Props", object_name="Barrel")


def test_exporting_again_keeps_the_artists_import_settings(project):
    model = export(project).model
    texture = project / "Assets/Crate/Textures/Crate_dirao.png"
    edit(model.with_suffix(".fbx.meta"), "animationType: 2", "animationType: 3")
    edit(texture.with_suffix(".png.meta"), "aniso: 1", "aniso: 8")
    for path in project.rglob(
        "*.m*"
    ):  # as a checkout on Windows, and Unity's folding of long lines, leave them
        path.write_bytes(path.read_bytes().replace(b"dirao1 ", b"dirao1\n    ").replace(b"\n", b"\r\n"))
    report = export(project, size=64, material="Rust")
    assert not report.warnings
    assert read_meta(model)["ModelImporter"]["animationType"] == 3
    assert "Rust" in import_model(model, project)[1]
    importer = read_meta(texture)["TextureImporter"]
    assert (importer["textureSettings"]["aniso"], importer["platformSettings"][0]["maxTextureSize"]) == (
        8,
        64,
    )


@pytest.mark.parametrize("destination", ["Assets", "Assets/Moved"])
def test_a_moved_model_is_updated_where_it_is(project, destination):
    export(project)
    (project / "Assets/Moved").mkdir()
    for name in ("Crate", "DirectionalAO"):
        (project / "Assets" / name).rename(project / "Assets/Moved" / name)
    before = assets_by_guid(project)
    model = export(project / destination, color=(0, 0, 1, 1)).model
    assert assets_by_guid(project) == before
    assert import_model(model, project)[1]["Paint"].colors["_Color"]["b"] == 1


def test_an_edited_material_is_kept_while_it_reads_the_map_rightly(project):
    export(project)
    material = project / "Assets/Crate/Materials/Paint.mat"
    edit(material, "_Metallic: 0", "_Metallic: 1")
    edited = material.read_text()
    assert "Paint.mat" in export(project).notes[0]
    assert "Paint.mat" in export(project, color=(0, 1, 0, 1)).warnings[0]
    assert material.read_text() == edited

    before = contents(project)
    with pytest.raises(DiraoError, match=r"Paint\.mat.*would misread"):
        export(project, space="object")
    assert contents(project) == before
    export(project, space="object", overwrite=True)
    assert "_MapSpace: 1" in material.read_text()


@pytest.mark.parametrize(
    ("to", "output", "name"),
    [
        ("unity", "Assets", "Assets/Crate/Crate.fbx"),
        ("unity", "a.unitypackage", "a.unitypackage"),
        ("unreal", "", "Crate/Crate_ao.png"),
        ("gltf", "a.glb", "a.glb"),
    ],
)
def test_only_our_own_unedited_files_are_replaced(project, to, output, name):
    file = project / name
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(b"precious")
    before = contents(project)
    with pytest.raises(DiraoError, match="is not from an earlier export"):
        export(project / output, to=to)
    assert contents(project) == before
    export(project / output, to=to, overwrite=True)
    export(project / output, to=to, size=8)
    file.write_bytes(b"retouched")
    with pytest.raises(DiraoError, match="was edited"):
        export(project / output, to=to, size=16)
    assert file.read_bytes() == b"retouched"


def test_a_package_holds_what_a_project_gets(project, tmp_path):
    export(project)
    with tarfile.open(export(tmp_path / "Crate.unitypackage").model) as package:
        for guid, path in assets_by_guid(project).items():
            assert project / package.extractfile(f"{guid}/pathname").read().decode() == path
            assert f"guid: {guid}\n".encode() in package.extractfile(f"{guid}/asset.meta").read()
            assert path.suffix == ".fbx" or package.extractfile(f"{guid}/asset").read() == path.read_bytes()


def test_an_hdrp_project_gets_lit_and_no_shaders(tmp_path):
    project = make_project(tmp_path, ["com.unity.render-pipelines.high-definition"])
    material = import_model(export(project).model, project)[1]["Paint"]
    assert material.fields["m_Shader"]["guid"] == "6e4ae4064600d784cac1e41a9e6f2e59"
    assert not list(project.rglob("*.hlsl"))


@pytest.mark.parametrize("name", ['a "b": c/..\\d', "椅子 🪑", "- [x] #{y}", "null", "..", "Ü" * 31])
def test_any_name_stays_a_name(project, name):
    model = export(project, object_name=name, material=name).model
    assert model.parent.parent == project / "Assets"
    renderers, materials = import_model(model, project)
    assert materials[renderers[name].material_names[0]].textures["_DirectionalAO"].is_file()


@given(st.text())
def test_quoted_text_reads_back(text):
    assert yaml.safe_load(f"name: {quoted(text)}".encode("ascii")) == {"name": text}
