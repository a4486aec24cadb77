"""What leaves with an asset, under which names, and what stays behind."""

import json

import bpy
import numpy as np
import pytest
from directional_ao import DiraoError, export
from mathutils import Matrix
from support.exports import add_smile, export_here, store_map
from support.fbx_reader import read_fbx
from support.gltf import Glb, needs_validator, validator_complaints
from support.model_files import GltfDraft, exported
from support.plans import add_collection, add_rig, quick_bake
from support.scenes import add_box, add_quad

ENGINES = "unity", "unreal", "godot", "gltf"


def add_empty(name, parent=None, location=(0, 0, 0), data=None):
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, data))
    obj.parent, obj.location = parent, location
    return obj


def parents(model):
    """Each node's parent, by name."""
    if model.suffix == ".fbx":
        return {name: node["parent"] for name, node in read_fbx(model)["nodes"].items()}
    nodes = Glb(model).document["nodes"]
    above = {child: node["name"] for node in nodes for child in node.get("children", ())}
    return {node["name"]: above.get(number, "") for number, node in enumerate(nodes)}


@pytest.mark.parametrize("to", ENGINES)
def test_the_hierarchy_leaves_and_the_workshop_stays(scene, tmp_path, to):
    gun = add_box("Gun")
    gun.parent = add_box("Hidden holder", location=(0, 0, 9))
    gun.parent.parent, gun.parent.hide_render = add_empty("Root"), True
    add_empty("SOCKET_Muzzle", gun, (0, 2, 0)).hide_render = True
    cutter, draft = add_box("Cutter", (0.2, 0.2, 2)), add_box("Draft")
    gun.modifiers.new("Hole", "BOOLEAN").object = cutter
    cutter.display_type, draft.hide_render = "WIRE", True
    for obj in (cutter, draft, add_box("Gun_cage")):
        obj.parent = gun
    add_empty("Unrelated")
    assert parents(export_here([gun], tmp_path, to=to).model) == {
        "Root": "",
        "Hidden holder": "Root",
        "Gun": "Hidden holder",
        "SOCKET_Muzzle": "Gun",
    }


def test_a_whole_file_has_its_lights_cameras_and_markers(scene, tmp_path):
    add_empty("Lamp", data=bpy.data.lights.new("Lamp", "POINT"))
    add_empty("Eye", data=bpy.data.cameras.new("Eye"))
    add_empty("Spawn")
    add_empty("Photo").empty_display_type = "IMAGE"
    add_empty("Fur", data=bpy.data.hair_curves.new("Fur"))
    report = export_here([store_map(add_quad("Floor"))], tmp_path, whole=True, to="gltf")
    assert set(parents(report.model)) == {"Floor", "Lamp", "Eye", "Spawn"}
    assert "camera" in Glb(report.model).node("Eye") and '"Fur" stayed behind' in report.warnings[0]


@pytest.mark.parametrize(
    ("to", "expected"),
    [
        ("unity", {"UBX_Crate_01", "Crate_collider", "Crate-navmesh"}),
        ("unreal", {"UBX_Crate_01", "UCX_Crate_00"}),
        ("godot", {"UBX_Crate_01-convcolonly", "Crate_collider-colonly", "Crate-navmesh"}),
        ("gltf", set()),
    ],
)
def test_colliders_follow_each_engines_convention(scene, tmp_path, to, expected):
    crate = store_map(add_quad("Crate"))
    for name in ("UBX_Crate_01", "Crate_collider", "Crate-navmesh", "UCX_Barrel"):
        add_box(name).hide_render = True
    add_quad("Barrel").hide_render = True
    model = export_here([crate], tmp_path, whole=True, to=to).model
    assert set(parents(model)) == {"Crate", *expected}
    if to == "unity":
        assert [name for name, mesh in read_fbx(model)["meshes"].items() if mesh["visible"]] == ["Crate"]


def add_levels():
    hut, coarse = add_quad("Hut", location=(5, 0, 0)), add_quad("Hut_lod1")
    coarse.parent, coarse.hide_render = hut, True
    add_quad("Hut_lod1.001")
    return hut


@pytest.mark.parametrize(
    ("to", "expected"),
    [
        ("unity", {"Hut_LOD0": "", "Hut_LOD1": ""}),
        ("unreal", {"Hut_LODs": "", "Hut": "Hut_LODs", "Hut_lod1": "Hut_LODs"}),
    ],
)
def test_hidden_levels_of_detail_are_baked_and_grouped_in_their_place(scene, tmp_path, to, expected):
    report = export_here([add_levels()], tmp_path, to=to)
    fbx = read_fbx(report.model)
    assert parents(report.model) == expected
    assert [fbx["nodes"][name]["place"][0] for name in fbx["meshes"]] == pytest.approx([5, 5])
    assert any("Hut_lod1" in path.name and path.suffix == ".png" for path in report.files)
    assert to == "unity" or fbx["nodes"]["Hut_LODs"]["kind"] == "LodGroup"


@needs_validator
@pytest.mark.parametrize("to", ["gltf", "godot"])
def test_a_glb_shows_one_level_of_detail(scene, tmp_path, to):
    file = Glb(model := export_here([add_levels()], tmp_path, to=to).model)
    assert not validator_complaints(model)
    if to == "godot":
        assert file.node("Hut_lod1")["extensions"] == {"KHR_node_visibility": {"visible": False}}
    else:
        (number,) = file.node("Hut")["extensions"]["MSFT_lod"]["ids"]
        assert file.document["nodes"][number] == file.node("Hut_lod1")
        assert number not in file.document["scenes"][0]["nodes"]


@pytest.mark.parametrize("to", ["unreal", "gltf"])
def test_the_artists_properties_leave_and_ours_and_local_paths_do_not(addon, scene, tmp_path, to):
    bpy.ops.object.text_add()
    sign, scene.directional_ao.folder = bpy.context.object, str(tmp_path / "secret_client")
    sign["health"], sign["source"] = 100, "C:\\Users\\secret_client\\sign.ai"
    model = export_here([sign], tmp_path, to=to).model
    found = (
        Glb(model).node("Text")["extras"] if to == "gltf" else read_fbx(model)["nodes"]["Text"]["properties"]
    )
    assert (found["health"], found["source"]) == (100, "sign.ai")
    assert b"secret_client" not in model.read_bytes() and not any("directional" in key for key in found)


def test_shape_keys_pass_through_modifiers(scene, tmp_path):
    face = add_quad("Face", location=(0, 0, 0))
    face.data.transform(Matrix.Translation((2, 0, 0)))
    face.modifiers.new("Mirror", "MIRROR")
    face.modifiers.new("Triangulate", "TRIANGULATE")
    add_smile(face, {10: 1, 1: 0.25})
    file = Glb(export_here([face], tmp_path, to="gltf").model)
    (primitive,) = file.primitives("Face")
    assert np.ptp(file.array(primitive["attributes"]["POSITION"])[:, 1]) == 0
    raised = file.array(primitive["targets"][0]["POSITION"])[:, 1] == 1
    assert set(file.array(primitive["attributes"]["POSITION"])[raised, 0]) == {-1.5, 1.5}
    assert file.document["animations"][0]["channels"][0]["target"]["path"] == "weights"


def test_the_instances_on_a_mesh_leave_with_it(scene, tmp_path):
    lawn, blade = add_quad("Lawn"), add_box("Blade", (0.1, 0.1, 0.5))
    blade.parent, lawn.instance_type = lawn, "VERTS"
    quick_bake([lawn])
    file = Glb(export_here([lawn], tmp_path, to="gltf").model)
    blades = [file.document["nodes"][number] for number in file.node("Lawn")["children"]]
    assert len({each["mesh"] for each in blades}) == 1
    assert sorted(abs(each["translation"][0]) for each in blades) == [0.5] * 4


def test_what_a_collection_instance_loses_is_named(scene, tmp_path):
    instance = add_empty("Door")
    instance.instance_type = "COLLECTION"
    instance.instance_collection = add_collection("Kit", add_quad("Leaf"), add_empty("Hinge"), in_scene=False)
    assert 'pivots, clips or colliders of "Hinge"' in export_here([instance], tmp_path).warnings[0]


def test_a_copys_collider_is_its_own_and_a_stray_is_nobodys(scene, tmp_path):
    crates = [store_map(add_quad("Crate")) for _ in range(2)]
    for name in ("UCX_Crate", "UCX_Crate", "UCX_Gone"):
        add_box(name)
    found = set(parents(export_here(crates, tmp_path, whole=True, to="unreal").model))
    assert found == {"Crate", "Crate.001", "UCX_Crate", "UCX_Crate.001", "UCX_Gone"}


def test_a_collider_in_a_collection_instance_is_not_drawn(scene, tmp_path):
    instance = add_empty("Lamp")
    instance.instance_type = "COLLECTION"
    instance.instance_collection = add_collection(
        "Kit", add_quad("Shade"), add_box("UCX_Shade"), in_scene=False
    )
    file = Glb(export_here([instance], tmp_path, to="gltf").model)
    assert len(file.corners(file.primitives("Lamp")[0], "POSITION")) == 2


@pytest.mark.parametrize("to", ENGINES)
def test_the_finest_level_may_hang_from_a_coarser_one(scene, tmp_path, to):
    fine = add_quad("Hut_LOD0")
    fine.parent = add_quad("Hut_LOD1", location=(1, 0, 0))
    found = parents(export_here([fine], tmp_path, to=to).model)
    assert found["Hut_LOD0"] == found["Hut_LOD1"]


def test_skinned_levels_keep_their_place_in_unreals_group(scene, tmp_path):
    fine, coarse = (add_quad(f"Body_LOD{level}", location=(5, 0, 2)) for level in (0, 1))
    coarse.modifiers.new("Armature", "ARMATURE").object = fine.parent = coarse.parent = add_rig(fine)
    nodes = read_fbx(export_here([fine], tmp_path, to="unreal").model)["nodes"]
    assert [nodes[f"Body_LOD{level}"]["place"] for level in (0, 1)] == [
        pytest.approx([5, 2, 0], abs=1e-4)
    ] * 2


def test_a_hidden_level_with_an_outdated_map_is_refused(scene, tmp_path):
    fine, coarse = store_map(add_quad("Hut_LOD0")), store_map(add_quad("Hut_LOD1"))
    coarse.data.vertices[0].co.z = 1
    with pytest.raises(DiraoError, match='"Hut_LOD1" changed'):
        export([fine], None, tmp_path)


def test_a_nested_property_reaches_fbx_as_json(scene, tmp_path):
    (quad := store_map(add_quad("Quad")))["loot"] = {"gold": [1, 2], "note": "from /home/bob/loot.txt today"}
    text = read_fbx(export_here([quad], tmp_path).model)["nodes"]["Quad"]["properties"]["loot"]
    assert json.loads(text) == {"gold": [1, 2], "note": "from loot.txt today"}


def test_what_a_gltf_hides_stays_behind_in_another_format(scene, tmp_path):
    draft = GltfDraft()
    draft.node("Floor", draft.quad())
    draft.node("Spare", draft.cube(), extensions={"KHR_node_visibility": {"visible": False}})
    assert set(parents(exported(draft.save(tmp_path / "a.gltf"), "unity"))) == {"Floor"}
