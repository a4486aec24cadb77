"""A glTF file comes back with the bake, and otherwise as it was."""

import json
import shutil

import bpy
import numpy as np
import pytest
from PIL import Image
from support.facts import differences
from support.gltf import Glb, needs_validator, validator_complaints
from support.library import bake
from support.model_files import (
    CORNERS,
    GltfDraft,
    data_uri,
    everything_in,
    exported,
    png_bytes,
    written,
)
from support.scenes import add_quad
from support.unity import centres, sample

ROUTES = {"bake": written, "gltf": lambda *given: exported(given[0], "gltf", *given[1:])}
ROUTES["godot"] = lambda *given: exported(given[0], "godot", *given[1:])


@pytest.fixture
def draft(scene):
    return GltfDraft()


def occlusion(model, name):
    """At the centre of each triangle of a node, as a viewer reads it."""
    file, values = Glb(model), []
    for primitive in file.primitives(name):
        slot = file.document["materials"][primitive["material"]]["occlusionTexture"]
        uvs = centres(file.corners(primitive, f"TEXCOORD_{slot['texCoord']}")) * [1, -1] + [0, 1]
        values += list(sample(file.image(slot), uvs % 1)[:, 0])
    return np.array(values)


def add_crowded_asset(draft):
    """A morphing cube beside lines, in one of two scenes, with much that Blender has no place for."""
    material = draft.add(
        "materials", name="Wood", extras={"sound": "knock"}, extensions={"ACME_wet": {"a": 1}}
    )
    cube = draft.cube(
        _BATCHID=np.arange(8, dtype=np.float32), COLOR_0=np.tile(np.float32([1, 0.5, 0]), (8, 1))
    )
    cube |= {"material": material, "targets": [{"POSITION": draft.accessor(CORNERS[::-1].copy())}]}
    lines = {"attributes": {"POSITION": draft.accessor(CORNERS + 3)}, "mode": 3, "material": material}
    hero = draft.node("Hero", cube, extras={"health": 100, "prefab": "/Game/Props/Door"})
    draft.node("Path", lines)
    draft.node("Eye", camera=draft.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1}))
    draft.add("scenes", name="Spare", nodes=[draft.add("nodes", name="Twin", mesh=0)])
    times, weights = draft.accessor(np.float32([0, 1.3])), draft.accessor(np.float32([0, 1]))
    channel = {"sampler": 0, "target": {"node": hero, "path": "weights"}}
    sampler = {"input": times, "output": weights, "interpolation": "STEP"}
    draft.add("animations", name="Grow", channels=[channel], samplers=[sampler])
    draft.document["asset"]["copyright"] = "CC-BY Somebody"
    draft.document |= {"extensionsUsed": ["ACME_wet"], "extras": {"version": 3}}


@pytest.mark.parametrize("route", ROUTES)
def test_nothing_changes_but_the_bake(draft, tmp_path, route):
    add_crowded_asset(draft)
    model = ROUTES[route](source := draft.save(tmp_path / "a.gltf"))
    assert differences(source, model, for_engine=route == "godot") == []
    file = Glb(model)
    (baked,), (twin,), (lines,) = map(file.primitives, ("Hero", "Twin", "Path"))
    assert file.document["accessors"][baked["targets"][0]["POSITION"]]["count"] == 24
    assert occlusion(model, "Hero") == pytest.approx(1, abs=0.02)
    # What was not baked lacks the UVs, so it must not get the texture.
    for primitive in (twin, lines):
        assert "occlusionTexture" not in file.document["materials"][primitive["material"]]


def test_the_comparison_sees_a_loss(draft, tmp_path):
    add_crowded_asset(draft)
    source = draft.save(tmp_path / "a.gltf")
    del draft.document["meshes"][0]["primitives"][0]["attributes"]["_BATCHID"]
    draft.document["animations"][0]["samplers"][0]["output"] = 0
    assert len(differences(source, draft.save(tmp_path / "b.gltf"))) == 3


@needs_validator
@pytest.mark.parametrize("route", ROUTES)
def test_khronos_finds_nothing_new_to_complain_of(draft, tmp_path, route):
    add_crowded_asset(draft)
    source = draft.save(tmp_path / "a.gltf")
    assert set(validator_complaints(ROUTES[route](source))) <= set(validator_complaints(source))


def test_each_triangle_gets_its_own_ao_past_faces_that_blender_drops(draft, tmp_path):
    cube = draft.cube()
    indices = Glb(draft.save(tmp_path / "a.gltf")).array(cube["indices"]).ravel()
    cube["indices"] = draft.accessor(np.r_[[0, 0, 1], indices[:3], indices].astype(np.uint16))
    draft.node("Cube", cube)
    draft.node("Floor", draft.quad(), translation=[-50, -0.01, -50], scale=[100, 1, 100])
    model = exported(source := draft.save(tmp_path / "a.gltf"), "gltf", "--size", 64)
    assert differences(source, model) == []
    heights = centres(Glb(model).corners(Glb(model).primitives("Cube")[0], "POSITION"))[1:, 1]
    expected = np.where(heights == 0, 0, np.where(heights == 1, 1, 0.5))
    assert occlusion(model, "Cube")[1:] == pytest.approx(expected, abs=0.08)


@pytest.mark.parametrize("flags", [(), ("--texture-set", "atlas")])
def test_instances_keep_their_own_shadows(draft, tmp_path, flags):
    draft.node("Open", draft.quad(material=draft.add("materials", name="Tile")))
    draft.node("Covered", mesh=0, translation=[100, 0, 0])
    draft.node("Lid", draft.quad(), translation=[90, 0.05, -10], scale=[20, 1, 20])
    model = exported(source := draft.save(tmp_path / "a.gltf"), "gltf", "--size", 256, *flags)
    assert differences(source, model) == []
    assert (occlusion(model, "Open").min() > 0.95, occlusion(model, "Covered").max() < 0.05) == (True, True)


def test_a_primitive_on_two_udim_tiles_becomes_two(draft, tmp_path):
    points = np.float32([(0, 0, 0), (0, 0, 1), (1, 0, 0), (5, 0, 0), (5, 0, 1), (7, 0, 0)])
    uvs = np.float32([(0, 0), (0, 1), (1, 0), (2, 1), (2, 0), (1.2, 1)])
    draft.node(
        "Hull", {"attributes": {"POSITION": draft.accessor(points), "TEXCOORD_0": draft.accessor(uvs)}}
    )
    file = Glb(exported(draft.save(tmp_path / "a.gltf"), "gltf", "--uv", "UVMap"))
    assert [file.corners(each, "POSITION")[0, 0, 0] for each in file.primitives("Hull")] == [0, 5]
    assert len(file.document["images"]) == 2


def test_quantized_and_sparse_data_stay_so(draft, tmp_path):
    cube = draft.cube()
    colors = draft.accessor(np.tile(np.uint8([255, 128, 0, 255]), (8, 1)), normalized=True)
    rows, offsets = (
        draft.document["accessors"][draft.accessor(each)] for each in (np.uint16([7]), CORNERS[7:])
    )
    where = ({key: each[key] for key in ("bufferView", "byteOffset")} for each in (rows, offsets))
    sparse = {"count": 1, "indices": next(where) | {"componentType": 5123}, "values": next(where)}
    target = draft.add("accessors", componentType=5126, count=8, type="VEC3", sparse=sparse)
    draft.node(
        "Cube",
        cube | {"attributes": cube["attributes"] | {"COLOR_0": colors}, "targets": [{"POSITION": target}]},
    )
    file = Glb(model := written(source := draft.save(tmp_path / "a.gltf")))
    (primitive,), accessors = file.primitives("Cube"), file.document["accessors"]
    assert differences(source, model) == []
    assert accessors[primitive["attributes"]["COLOR_0"]]["componentType"] == 5121
    assert accessors[primitive["targets"][0]["POSITION"]]["sparse"]["count"] == 3


def test_the_darker_occlusion_wins_and_an_earlier_bake_leaves_no_trace(draft, tmp_path):
    own = {"index": draft.texture(data_uri(png_bytes((51, 255, 255)), "image/png")), "strength": 0.5}
    draft.node("Floor", draft.quad(material=draft.add("materials", occlusionTexture=own)))
    draft.node("Lid", draft.quad(), translation=[-10, 0.05, -10], scale=[20, 1, 20])
    first = exported(draft.save(tmp_path / "a.gltf"), "gltf")
    assert occlusion(first, "Floor") == pytest.approx(0, abs=0.02)
    again = exported(shutil.copyfile(first, tmp_path / "b.glb"), "godot", "--occluders", "self")
    assert occlusion(again, "Floor") == pytest.approx(0.6, abs=0.01)
    assert len(Glb(again).document["images"]) == 3


def test_an_occlusion_on_other_uvs_gives_way_with_a_note(draft, tmp_path, capfd):
    own = {"index": draft.texture(data_uri(png_bytes("black"), "image/png"))}
    material = draft.add("materials", name="Brick", occlusionTexture=own)
    draft.node("Cube", draft.cube(TEXCOORD_0=CORNERS[:, :2].copy()) | {"material": material})
    model = exported(source := draft.save(tmp_path / "a.gltf"), "gltf")
    assert occlusion(model, "Cube") == pytest.approx(1, abs=0.02)
    assert 'occlusion texture of "Brick"' in capfd.readouterr().err
    assert differences(source, model) == []


def test_every_material_variant_gets_the_occlusion(draft, tmp_path):
    red, blue = (draft.add("materials", name=name) for name in ("Red", "Blue"))
    name = "KHR_materials_variants"
    draft.node(
        "Floor",
        draft.quad(material=red, extensions={name: {"mappings": [{"material": blue, "variants": [0]}]}}),
    )
    draft.document |= {"extensionsUsed": [name], "extensions": {name: {"variants": [{"name": "Blue"}]}}}
    materials = Glb(exported(draft.save(tmp_path / "a.gltf"), "gltf")).document["materials"]
    assert [(each["name"], "occlusionTexture" in each) for each in materials] == [
        ("Red", True),
        ("Blue", True),
    ]


def test_a_sculpt_leaves_no_byte_behind_but_stays_in_the_bakes_model(draft, tmp_path):
    secret = draft.texture(data_uri(png_bytes("purple"), "image/png"))
    clay = draft.add("materials", name="Clay", pbrMetallicRoughness={"baseColorTexture": {"index": secret}})
    high = draft.node("Rock_high", draft.cube(1.0078125) | {"material": clay})
    low = draft.node("Rock_low", draft.cube())
    moves = {"input": draft.accessor(np.float32([0, 1])), "output": draft.accessor(CORNERS[:2])}
    channels = [
        {"sampler": n, "target": {"node": each, "path": "translation"}} for n, each in enumerate((high, low))
    ]
    draft.add("animations", name="Roll", channels=channels, samplers=[moves, moves])
    file = Glb(model := exported(source := draft.save(tmp_path / "a.gltf"), "gltf"))
    assert [node["name"] for node in file.document["nodes"]] == ["Rock_low"]
    assert file.document["animations"][0]["channels"] == [
        {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    ]
    for private in (np.float32(1.0078125).tobytes(), png_bytes("purple"), b"Clay"):
        assert private not in model.read_bytes()
    assert differences(source, written(source)) == []


def test_one_object_and_no_animations_can_be_asked_for(draft, tmp_path):
    add_crowded_asset(draft)
    draft.node("Other", draft.cube(), translation=[9, 0, 0])
    document = Glb(
        exported(draft.save(tmp_path / "a.gltf"), "gltf", "--object", "Hero", "--no-animations")
    ).document
    assert ([node["name"] for node in document["nodes"] if "mesh" in node], "animations" in document) == (
        ["Hero"],
        False,
    )


def test_vertex_colors_never_tint_the_model(draft, tmp_path):
    draft.node("Floor", draft.quad())
    file = Glb(written(draft.save(tmp_path / "a.gltf"), "--target", "vertex"))
    first, ours = (file.corners(file.primitives("Floor")[0], f"COLOR_{number}") for number in (0, 1))
    assert (first == 1).all() and np.allclose(ours, [0.5, 0.5, 1, 1], atol=0.01)


@pytest.mark.parametrize("route", ["bake", "gltf"])
def test_images_come_along_and_nothing_private_does(draft, tmp_path, route):
    (private := tmp_path / "secret_client").mkdir()
    Image.new("RGB", (4, 4), "red").save(private / "a b.png")
    (private / "letter.png").write_text("Dear Madam, " * 9)
    slots = {
        "emissiveTexture": (private / "a%20b.png").as_posix(),
        "normalTexture": "../secret_client/letter.png",
    }
    material = draft.add("materials", **{name: {"index": draft.texture(uri)} for name, uri in slots.items()})
    draft.node("Cube", draft.cube() | {"material": material}, extras={"source": str(private / "a.max")})
    model = ROUTES[route](draft.save(tmp_path / "download/a.gltf"))
    for receipt in model.parent.glob(".dirao.json"):
        receipt.unlink()  # it stays on this machine, and lists the inputs
    assert all(words not in everything_in(model.parent) for words in (b"secret_client", b"Dear Madam"))
    file = Glb(model)
    assert Image.open(file.image(file.document["materials"][0]["emissiveTexture"])).getpixel((0, 0)) == (
        255,
        0,
        0,
    )


def test_a_file_that_claims_compression_is_rebuilt_and_says_so(draft, tmp_path, capfd):
    add_crowded_asset(draft)
    draft.document["extensionsUsed"].append("KHR_draco_mesh_compression")
    file = Glb(model := exported(draft.save(tmp_path / "a.gltf"), "gltf"))
    assert "its meshes are compressed" in capfd.readouterr().err
    assert (file.node("Hero")["extras"]["health"], file.document["asset"]["copyright"]) == (
        100,
        "CC-BY Somebody",
    )
    assert [clip["name"] for clip in file.document["animations"]] == ["Grow"]
    assert (
        "directional_ao" not in json.dumps(file.document["nodes"]) and occlusion(model, "Hero").min() > 0.95
    )


def test_the_glb_that_stands_for_an_obj_has_the_occlusion(scene, tmp_path):
    add_quad("Floor", uvs=[(0, 0)] * 4)
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "a.obj"))
    assert bake(tmp_path / "a.obj", "-o", tmp_path)[0] == 0
    assert occlusion(tmp_path / "a/a_dirao.glb", "Floor") == pytest.approx(1, abs=0.02)


def test_a_mesh_that_no_node_shows_keeps_a_material_that_it_has_uvs_for(draft, tmp_path):
    material = draft.add("materials", name="Wood")
    draft.node("Crate", draft.cube() | {"material": material})
    spare = draft.add("meshes", primitives=[draft.cube() | {"material": material}])
    document = json.loads(written(draft.save(tmp_path / "a.gltf")).read_text())
    (primitive,) = document["meshes"][spare]["primitives"]
    assert document["materials"][primitive["material"]] == {"name": "Wood"}
