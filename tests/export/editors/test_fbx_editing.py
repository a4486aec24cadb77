"""A binary FBX file comes back with the bake, and otherwise as it was."""

import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.export.editors.fbx.document import FbxFile, name_of, rename, set_property
from PIL import Image
from support.exports import add_animated_rig, add_second_layer, add_valley, assert_true_to_the_mesh
from support.facts import differences, facts
from support.fbx_reader import read_fbx
from support.model_files import everything_in, exported, written
from support.plans import add_duplicate, add_lid, textured_material
from support.scenes import add_box, add_material, add_quad
from support.unity import import_model


def save(path, **options):
    path.parent.mkdir(exist_ok=True)
    bpy.ops.export_scene.fbx(filepath=str(path), use_custom_props=True, **options)
    return path


def add_crowded_asset(scene):
    box = add_box("Hero")
    box.data.uv_layers[0].uv.foreach_set("vector", [0.5] * 48)
    add_material(box)
    box["health"] = 100
    box.shape_key_add(name="Basis")
    box.shape_key_add(name="Smile").data[0].co.z = 1
    add_animated_rig(box)
    for name, data in (("Lamp", bpy.data.lights.new("Lamp", "SPOT")), ("SOCKET_Hand", None)):
        scene.collection.objects.link(bpy.data.objects.new(name, data))


@pytest.mark.parametrize("route", ["bake", "unity", "unreal"])
def test_nothing_changes_but_the_bake(scene, tmp_path, route):
    add_crowded_asset(scene)
    source = save(tmp_path / "a.fbx")
    model = written(source) if route == "bake" else exported(source, route)
    assert differences(source, model, for_engine=route != "bake") == []
    own, *new = read_fbx(model)["meshes"]["Hero"]["uvs"]
    assert (np.ptp(own), len(new)) == (0, 2 if route == "unity" else 1)


def test_the_comparison_sees_a_loss(scene, tmp_path):
    add_crowded_asset(scene)
    source = save(tmp_path / "a.fbx")
    del bpy.data.objects["Hero"]["health"]
    assert differences(source, save(tmp_path / "b.fbx")) == ["lost Node Hero 0/health"]


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ()),
        ({"use_tspace": True}, ()),
        ({"bake_space_transform": True}, ("--space", "object")),
        ({"axis_forward": "Y", "axis_up": "Z"}, ("--space", "object")),
        ({"use_tspace": True}, ("--pipeline", "hdrp")),
        ({}, ("--target", "vertex")),
    ],
)
def test_the_map_is_true_in_unity_with_the_files_own_tangents_and_axes(scene, tmp_path, options, flags):
    add_second_layer(add_valley(), normal_map=True)
    source = save(tmp_path / "a.fbx", use_triangles=True, path_mode="COPY", embed_textures=True, **options)
    model = exported(source, "unity", "--uv", "Bake", "--quality", "final", *flags)
    renderers, materials = import_model(model, model.parents[1])
    (valley,) = renderers.values()
    assert_true_to_the_mesh(valley.world_positions / 100, valley.world_normals, *valley.shade(materials))
    tangents = "Node Valley 0/mesh/tangents"
    assert facts(source).get(tangents, facts(model)[tangents]) == facts(model)[tangents]


@pytest.mark.parametrize("flags", [(), ("--texture-set", "atlas")])
def test_instances_of_one_name_keep_their_own_shadows(scene, tmp_path, flags):
    add_material(first := add_quad("Tile"))
    add_duplicate(first, 100)
    add_lid(100)
    file = FbxFile(source := save(tmp_path / "a.fbx"))
    rename(next(each for each in file.objects_of(b"Model") if name_of(each) == "Tile.001"), "Tile")
    source.write_bytes(file.content())
    model = exported(source, "unity", "--size", 512, *flags)
    assert differences(source, model, for_engine=True) == []
    file = FbxFile(model)
    rename([each for each in file.objects_of(b"Model") if name_of(each) == "Tile"][1], "Second")
    model.write_bytes(file.content())
    renderers, materials = import_model(model, model.parents[1])
    tiles = sorted((renderers[name] for name in ("Tile", "Second")), key=lambda each: abs(each.offset[0]))
    assert [each.shade(materials)[1].mean() for each in tiles] == pytest.approx([1, 0], abs=0.1)


def test_a_sculpt_leaves_with_its_material_and_takes_on_request(scene, tmp_path):
    add_animated_rig(add_box("Rock_low"))
    add_material(add_box("Rock_high", (1.01,) * 3), "Clay")
    model = exported(save(tmp_path / "a.fbx"), "unreal", "--no-animations")
    assert (list(read_fbx(model)["meshes"]), read_fbx(model)["takes"]) == (["Rock_low"], {})
    assert all(word not in model.read_bytes() for word in (b"Rock_high", b"Clay", b"KeyTime"))


@pytest.mark.parametrize("route", ["bake", "unity", "unreal"])
def test_images_come_along_and_nothing_private_does(scene, tmp_path, route):
    (private := tmp_path / "secret_client").mkdir()
    Image.new("RGB", (4, 4), "red").save(private / "paint.png")
    (private / "letter.png").write_text("Dear Madam, " * 9)
    for name in ("paint", "letter"):
        image = bpy.data.images.load(str(private / f"{name}.png"))
        add_quad(name, uvs=[(0, 0)] * 4).data.materials.append(textured_material(name, image))
    bpy.ops.wm.save_as_mainfile(filepath=str(private / "scene.blend"))
    source = save(tmp_path / "download/a.fbx")
    model = written(source) if route == "bake" else exported(source, route)
    for receipt in model.parent.glob(".dirao.json"):
        receipt.unlink()
    found = everything_in(model.parent)
    assert (b"secret_client" in found, b"Dear Madam" in found) == (False, False)
    assert (private / "paint.png").read_bytes() in found


def test_an_image_that_only_an_osl_map_names_comes_along(scene, tmp_path):
    add_quad("Quad", uvs=[(0, 0)] * 4).data.materials.append(textured_material("Paint"))
    Image.new("RGB", (4, 4), "red").save(image := tmp_path / "rust.png")
    file = FbxFile(source := save(tmp_path / "download/a.fbx"))
    set_property(file.objects_of(b"Texture")[0], b"3dsMax|OSLBitmap|Filename", b"KString", bytes(image))
    source.write_bytes(file.content())
    model = written(source)
    assert b"a_dirao_textures/rust.png" in model.read_bytes()
    assert (model.parent / "a_dirao_textures/rust.png").read_bytes() == image.read_bytes()


@pytest.mark.skipif(bpy.app.version < (4, 5), reason="older importers read no text")
def test_a_text_fbx_is_rebuilt_and_says_so(scene, tmp_path, capfd):
    (source := tmp_path / "a.fbx").write_text("""; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXVersion: 7400
}
Objects: {
    Geometry: 1, "Geometry::", "Mesh" {
        Vertices: *9 { a: 0,0,0,100,0,0,0,100,0 }
        PolygonVertexIndex: *3 { a: 0,1,-3 }
    }
    Model: 2, "Model::Sail", "Mesh" {
        Properties70: {
            P: "health", "int", "Integer", "U",100
        }
    }
}
Connections: {
    C: "OO",2,0
    C: "OO",1,2
}
""")
    for model in (exported(source, "unreal"), written(source)):
        assert (facts(model)["Node Sail 0/health"][1], len(read_fbx(model)["meshes"]["Sail"]["uvs"])) == (
            100,
            1,
        )
    assert "it is not a binary FBX" in capfd.readouterr().err
