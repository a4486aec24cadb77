"""Materials that engines cannot read arrive as Cycles shows them."""

import re

import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.blender.data.node_trees import add_node, calculate, feed
from directional_ao.bake_scripts.core.images.srgb import to_linear
from PIL import Image
from support.exports import add_layer, add_texture, export_here, flat, store_map
from support.facts import facts
from support.gltf import Glb
from support.plans import quick_bake
from support.scenes import add_material, add_mesh, angle_between
from support.unity import centres, import_model, sample

RED, GREEN, BLUE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)
HALVES = np.tile([RED] * 4 + [BLUE] * 4, (8, 1, 1))


@pytest.fixture
def strip(scene):
    """Eight quads along X, from 0 to 8. Its own UVs repeat every two, and the map has a layer to itself."""
    points = np.array([(x, y, 0) for x in range(9) for y in (0, 1)], float)
    faces = 2 * np.arange(8)[:, None] + [0, 2, 3, 1]
    obj = add_mesh("Strip", points, faces, points[faces][..., :2] * (0.5, 1))
    add_layer(obj, "Bake", lambda u, v: (v, u / 4))
    return store_map(obj, size=64, layer="Bake")


def in_unity(obj, folder, texture="_MainTex", **options):
    """A texture at each triangle, with the triangles' X in Blender, and the material."""
    report = export_here([obj], folder, **options)
    renderers, materials = import_model(report.model, folder)
    (renderer,), (material,) = renderers.values(), materials.values()
    values = renderer.read(material, texture) if texture in material.textures else None
    return values, -centres(renderer.world_positions)[:, 0], material


def surface(shader):
    return shader.id_data.nodes["Material Output"].inputs["Surface"]


def along_x(tree):
    return add_node(tree, "SeparateXYZ", add_node(tree, "TexCoord").outputs["Object"]).outputs["X"]


@pytest.mark.parametrize("pipeline", ["urp", "hdrp"])
def test_a_procedural_color_is_baked_on_the_maps_layer(strip, tmp_path, pipeline):
    shader = add_material(strip)
    feed(shader.inputs["Base Color"], calculate(shader.id_data, "DIVIDE", along_x(shader.id_data), 8))
    colors, x, _ = in_unity(
        strip, tmp_path, {"urp": "_MainTex", "hdrp": "_BaseColorMap"}[pipeline], pipeline=pipeline
    )
    assert to_linear(colors[:, 0]) == pytest.approx(x / 8, abs=0.015)


def test_a_glb_gets_it_too(strip, tmp_path):
    shader = add_material(strip)
    feed(shader.inputs["Roughness"], calculate(shader.id_data, "DIVIDE", along_x(shader.id_data), 8))
    file = Glb(export_here([strip], tmp_path, to="gltf").model)
    (primitive,), (material,) = file.primitives("Strip"), file.document["materials"]
    slot = material["pbrMetallicRoughness"]["metallicRoughnessTexture"]
    uvs = centres(file.corners(primitive, f"TEXCOORD_{slot['texCoord']}")) * [1, -1] + [0, 1]
    x = centres(file.corners(primitive, "POSITION"))[:, 0]
    assert (material["name"], sample(file.image(slot), uvs)[:, 1]) == (
        "Paint",
        pytest.approx(x / 8, abs=0.015),
    )


def test_images_on_one_layer_are_baked_in_a_tile_that_still_repeats(strip, tmp_path):
    shader = add_material(strip)
    tree, invert = shader.id_data, add_node(shader.id_data, "Invert")
    feed(shader.inputs["Base Color"], invert.outputs[0])
    uvs = add_node(tree, "Mapping", {0: add_node(tree, "TexCoord").outputs["UV"], "Location": (0.5, 0, 0)})
    feed(add_texture(invert.inputs["Color"], HALVES).inputs["Vector"], uvs.outputs[0])
    colors, x, material = in_unity(strip, tmp_path)
    assert colors[:, 0] == pytest.approx(1 - x // 1 % 2, abs=0.02)
    assert Image.open(material.textures["_MainTex"]).size == (8, 8)


def test_only_the_inputs_that_need_it_are_baked(strip, tmp_path):
    shader = add_material(strip)
    feed(shader.inputs["Base Color"], add_node(shader.id_data, "TexNoise").outputs[1])
    add_texture(shader.inputs["Normal"], flat(0.6, 0.5, 1, 1), "Bumps")
    material = in_unity(strip, tmp_path)[2]
    assert (material.textures["_BumpMap"].name, "_BumpMap_UV" in material.colors) == ("Bumps.png", False)


@pytest.mark.parametrize("grouped", [False, True])
def test_mixed_shaders_blend_and_holes_do_not_darken_them(strip, tmp_path, grouped):
    shader = add_material(strip)
    tree = shader.id_data
    shader.inputs["Base Color"].default_value, shader.inputs["Roughness"].default_value = RED, 0.2
    blend = add_node(
        tree, "MixShader", 0.25, shader.outputs[0], add_node(tree, "BsdfDiffuse", GREEN).outputs[0]
    )
    inner = bpy.data.node_groups.new("Cut", "ShaderNodeTree") if grouped else tree
    cut = add_node(inner, "MixShader", calculate(inner, "GREATER_THAN", along_x(inner), 4))
    feed(cut.inputs[2], add_node(inner, "BsdfTransparent").outputs[0])
    if grouped:
        for side in ("INPUT", "OUTPUT"):
            inner.interface.new_socket("Shader", in_out=side, socket_type="NodeSocketShader")
        feed(cut.inputs[1], add_node(inner, "NodeGroupInput").outputs[0])
        add_node(inner, "NodeGroupOutput", cut.outputs[0])
        cut = add_node(tree, "Group", node_tree=inner)
    feed(cut.inputs[not grouped], blend.outputs[0])
    feed(surface(shader), cut.outputs[0])
    values, x, material = in_unity(strip, tmp_path)
    assert values[:, 3] == pytest.approx(1.0 * (x < 4), abs=0.01)
    assert to_linear(np.array([*material.colors["_Color"].values()][:3])) == pytest.approx(
        [0.75, 0.25, 0], abs=0.01
    )
    assert (material.floats["_AlphaClip"], material.floats["_Smoothness"]) == (
        1,
        pytest.approx(0.6, abs=0.01),
    )


def test_a_plain_emission_needs_no_texture(strip, tmp_path):
    shader = add_material(strip)
    feed(surface(shader), add_node(shader.id_data, "Emission", GREEN, 4).outputs[0])
    material = in_unity(strip, tmp_path)[2]
    assert list(material.textures) == ["_DirectionalAO"]
    assert (material.colors["_EmissionColor"]["g"], material.floats["_EmissionStrength"]) == (1, 4)
    assert material.colors["_Color"]["g"] == 0


def test_a_bump_becomes_a_normal_map_for_the_tangents_that_unity_gets(strip, tmp_path):
    shader = add_material(strip)
    bump = add_node(shader.id_data, "Bump", {"Height": along_x(shader.id_data), "Distance": 0.75})
    feed(shader.inputs["Normal"], bump.outputs[0])
    renderers, materials = import_model(export_here([strip], tmp_path).model, tmp_path)
    rgb = renderers["Strip"].read(materials["Paint"], "_BumpMap")[:, :3]
    assert angle_between(renderers["Strip"].to_world(rgb, False, centres), [0.6, 0.8, 0]).max() < 1


def test_a_vertex_bake_gets_a_layer_for_its_material(strip, tmp_path):
    shader = add_material(strip)
    feed(shader.inputs["Base Color"], calculate(shader.id_data, "DIVIDE", along_x(shader.id_data), 8))
    quick_bake([strip], target="vertex")
    colors, x, _ = in_unity(strip, tmp_path)
    assert to_linear(colors[:, 0]) == pytest.approx(x / 8, abs=0.015)


def test_a_turned_texture_on_a_later_channel_needs_no_baking(strip, tmp_path):
    add_layer(strip, "Decals", lambda u, v: (v, u))
    shader = add_material(strip)
    uvs = add_node(shader.id_data, "UVMap", uv_map="Decals").outputs[0]
    turned = add_node(shader.id_data, "Mapping", {0: uvs, "Rotation": (0, 0, -np.pi / 2)})
    feed(add_texture(shader.inputs["Base Color"], HALVES, "Flag").inputs["Vector"], turned.outputs[0])
    colors, x, material = in_unity(strip, tmp_path)
    assert (material.textures["_MainTex"].name, material.colors["_MainTex_UV"]["r"]) == ("Flag.png", 2)
    assert colors[:, 0] == pytest.approx(1 - x // 1 % 2, abs=0.02)


def test_unreal_gets_a_tinted_texture_with_its_tint(strip, tmp_path):
    shader = add_material(strip)
    tint = add_node(
        shader.id_data, "Mix", {0: 1.0, 7: (0.214, 1, 1, 1)}, data_type="RGBA", blend_type="MULTIPLY"
    )
    feed(shader.inputs["Base Color"], tint.outputs[2])
    add_texture(tint.inputs[6], HALVES)
    model = export_here([strip], tmp_path, to="unreal").model
    assert "DiffuseColor" in str(facts(model)["Node Strip 0/material/0/inputs"])
    (tmp_path / "inner.png").write_bytes(model.read_bytes()[model.read_bytes().index(b"\x89PNG") :])
    assert Image.open(tmp_path / "inner.png").getpixel((0, 0)) == pytest.approx((128, 0, 0, 255), abs=1)


def test_an_fbx_names_each_textures_layer_and_tiling(strip, tmp_path):
    shader = add_material(strip)
    uvs = add_node(shader.id_data, "UVMap", uv_map="Bake").outputs[0]
    tiled = add_node(shader.id_data, "Mapping", {0: uvs, "Scale": (4, 2, 1)})
    feed(add_texture(shader.inputs["Base Color"], HALVES).inputs["Vector"], tiled.outputs[0])
    found = facts(export_here([strip], tmp_path, to="unreal").model)
    layer, scale = (found[f"Texture base_color_texture 0/{name}"] for name in ("UVSet", "Scaling"))
    assert layer[0] == "Bake" and re.findall(r"[\d.]+\b", scale[2])[-4:-2] == ["4.0", "2.0"]


def add_own_occlusion(obj, pixels):
    group = bpy.data.node_groups.new("glTF Material Output", "ShaderNodeTree")
    group.interface.new_socket("Occlusion", socket_type="NodeSocketFloat")
    add_texture(add_node(add_material(obj).id_data, "Group", node_tree=group).inputs[0], pixels)


@pytest.mark.parametrize("pipeline", ["urp", "hdrp"])
def test_the_darker_of_the_artists_occlusion_and_ours_wins(strip, tmp_path, pipeline):
    add_own_occlusion(strip, np.tile([(0.2, 0.2, 0.2, 1)] * 4 + [(1, 1, 1, 1)] * 4, (8, 1, 1)))
    renderers, materials = import_model(export_here([strip], tmp_path, pipeline=pipeline).model, tmp_path)
    x = -centres(renderers["Strip"].world_positions)[:, 0]
    assert renderers["Strip"].shade(materials)[1] == pytest.approx(np.where(x // 1 % 2, 0.6, 0.2), abs=0.01)


def test_unreal_gets_the_artists_occlusion_beside_ours(strip, tmp_path):
    add_own_occlusion(strip, flat(0.2, 0.2, 0.2, 1))
    assert (
        Image.open(
            export_here([strip], tmp_path, to="unreal").model.with_name("Paint_occlusion.png")
        ).getpixel((0, 0))
        == 51
    )


@pytest.mark.parametrize("to", ["unity", "gltf"])
def test_glass_stays_clear(strip, tmp_path, to):
    shader = add_material(strip)
    feed(surface(shader), add_node(shader.id_data, "BsdfGlass").outputs[0])
    if to == "unity":
        material = in_unity(strip, tmp_path)[2]
        assert (material.floats["_Transparent"], material.colors["_Color"]["a"]) == (1, 0.2)
    else:
        (material,) = Glb(export_here([strip], tmp_path, to=to).model).document["materials"]
        assert material["extensions"]["KHR_materials_transmission"]["transmissionFactor"] == 1


def test_nodes_read_the_objects_own_properties(strip, tmp_path):
    shader, strip["tint"] = add_material(strip), [1.0, 0.0, 0.0]
    tint = add_node(shader.id_data, "Attribute", attribute_type="OBJECT", attribute_name="tint")
    feed(shader.inputs["Base Color"], tint.outputs["Color"])
    assert [*in_unity(strip, tmp_path)[2].colors["_Color"].values()] == pytest.approx(RED, abs=0.001)


def test_unity_gets_the_vertex_colors_that_the_material_reads(strip, tmp_path):
    for name, color in (("Mask", GREEN), ("Paint", RED)):
        strip.data.color_attributes.new(name, "FLOAT_COLOR", "POINT").data.foreach_set("color", color * 18)
    strip.data.color_attributes.render_color_index = 0
    shader = add_material(strip)
    feed(shader.inputs["Base Color"], add_node(shader.id_data, "VertexColor", layer_name="Paint").outputs[0])
    assert (import_model(export_here([strip], tmp_path).model, tmp_path)[0]["Strip"].colors == RED).all()


def test_textures_of_one_name_stay_apart_in_an_fbx(strip, tmp_path):
    inputs = add_material(strip).inputs
    for name, color in (("Base Color", "red"), ("Emission Color", "blue")):
        (tmp_path / color).mkdir()
        Image.new("RGB", (4, 4), color).save(path := tmp_path / color / "albedo.png")
        add_texture(inputs[name], HALVES).image = bpy.data.images.load(str(path))
    found = facts(export_here([strip], tmp_path, to="unreal").model)
    assert sorted(value for key, value in found.items() if key.endswith("/file")) == [
        "albedo.png",
        "albedo_2.png",
    ]
