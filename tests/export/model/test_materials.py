"""The model's own look in Unity's materials, and its shape in the FBX."""

import bpy
import numpy as np
import pytest
from directional_ao import DiraoError
from mathutils import Matrix
from PIL import Image
from support.exports import add_layer, add_texture, export_here, flat, store_map
from support.fbx_reader import read_fbx
from support.plans import quick_bake
from support.scenes import UNIT_UVS, add_box, add_material, add_quad, angle_between
from support.unity import centres, import_model, read_meta

MIDDLE = np.array([[0.5, 0.5]])


@pytest.fixture
def quad(scene):
    return add_quad("Quad")


def export_one(obj, folder, **options):
    report = export_here([obj], folder, **options)
    renderers, materials = import_model(report.model, folder)
    return next(iter(renderers.values())), next(iter(materials.values())), report


def insert(socket, kind, operand):
    """Put a Math node between an input and what feeds it."""
    tree = socket.id_data
    node = tree.nodes.new("ShaderNodeMath")
    node.operation, node.inputs[1].default_value = kind, operand
    tree.links.new(socket.links[0].from_socket, node.inputs[0])
    tree.links.new(node.outputs[0], socket)


def test_colors_textures_and_cutouts_carry_over(quad, tmp_path):
    inputs = add_material(store_map(quad)).inputs
    add_texture(inputs["Base Color"], flat(0.2, 0.4, 0.6, 1), "Wood.png")
    add_texture(inputs["Alpha"], flat(0.8, 0.8, 0.8, 1), "Holes")
    insert(inputs["Alpha"], "GREATER_THAN", 0.3)
    add_texture(inputs["Normal"], flat(0.5, 0.5, 1, 1), "Bumps")
    inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = (1, 0.214, 0, 1), 3
    _, material, report = export_one(quad, tmp_path)
    assert not report.warnings
    assert material.sample("_MainTex", MIDDLE)[0] == pytest.approx([0.2, 0.4, 0.6, 0.8], abs=0.003)
    assert (material.fields["m_ValidKeywords"], material.floats["_Cutoff"]) == (["_ALPHATEST_ON"], 0.3)
    assert material.colors["_EmissionColor"]["g"] == pytest.approx(0.5, abs=0.001)
    assert material.floats["_EmissionStrength"] == 3
    color, bump = (read_meta(material.textures[name])["TextureImporter"] for name in ("_MainTex", "_BumpMap"))
    assert (color["mipmaps"]["sRGBTexture"], bump["textureType"]) == (1, 1)


def multiply(socket, share):
    """Put a Mix node, set to Multiply, behind a color input. Returns its two color inputs."""
    node = socket.id_data.nodes.new("ShaderNodeMix")
    node.data_type, node.blend_type, node.inputs[0].default_value = "RGBA", "MULTIPLY", share
    socket.id_data.links.new(node.outputs[2], socket)
    return node.inputs[6], node.inputs[7]


@pytest.mark.parametrize(("share", "green"), [(0, 1), (0.786, 0.5), (1, 0)])
def test_a_tint_is_as_strong_as_its_mix_factor(quad, tmp_path, share, green):
    base, tint = multiply(add_material(store_map(quad)).inputs["Base Color"], share)
    add_texture(base, flat(1, 1, 1, 1))
    tint.default_value = 1, 0, 0, 1
    _, material, report = export_one(quad, tmp_path)
    assert material.colors["_Color"]["g"] == pytest.approx(green, abs=0.001)
    assert not report.warnings


@pytest.mark.parametrize(("pipeline", "green"), [("urp", 1), ("hdrp", 0.6)])
def test_the_mask_keeps_metallic_and_smoothness(quad, tmp_path, pipeline, green):
    inputs = add_material(store_map(quad, size=8)).inputs
    add_texture(inputs["Metallic"], flat(0.4, 0.4, 0.4, 1))
    add_texture(inputs["Roughness"], flat(0, 0, 0, 0.6), output="Alpha")
    insert(inputs["Roughness"], "MULTIPLY", 0.5)
    _, material, _ = export_one(quad, tmp_path, pipeline=pipeline)
    assert material.sample("_MaskMap", MIDDLE)[0] == pytest.approx([0.4, green, 1, 0.7], abs=0.003)


@pytest.mark.parametrize("space", ["tangent", "object"])
def test_hdrp_gets_the_textures_on_the_maps_layer(quad, tmp_path, space):
    add_layer(quad, "Bake", lambda u, v: (1 - v, u))
    inputs = add_material(store_map(quad, size=16, layer="Bake")).inputs
    red_to_blue = np.tile([[1, 0, 0, 1]] * 4 + [[0, 0, 1, 1]] * 4, (8, 1, 1))
    add_texture(inputs["Base Color"], red_to_blue)
    add_texture(inputs["Normal"], flat(0.8, 0.5, 0.9, 1))  # leans towards Blender's +X
    renderer, material, _ = export_one(quad, tmp_path, pipeline="hdrp", space=space)
    uvs, is_left = centres(renderer.uvs[0]), centres(renderer.world_positions)[:, 0] > 0
    assert material.sample("_BaseColorMap", uvs)[:, 0] == pytest.approx(is_left.astype(float), abs=0.01)
    rgb = material.sample("_NormalMap" + "OS" * (space == "object"), uvs)[:, :3]
    assert angle_between(renderer.to_world(rgb, space == "object", centres), [-0.6, 0.8, 0]).max() < 1


def test_each_slot_gets_its_own_map(scene, tmp_path):
    box = add_box("Box")
    for slot, name in enumerate(("Top", "Rest")):
        add_material(box, name)
        store_map(box, (0.5, 0.5, 1, 0.2 + 0.4 * slot), slots=(slot,), name=name)
    for face in box.data.polygons:
        face.material_index = face.normal.z < 0.5
    renderers, materials = import_model(export_here([box], tmp_path).model, tmp_path)
    on_top = centres(renderers["Box"].world_normals)[:, 1] > 0.5
    assert renderers["Box"].shade(materials)[1] == pytest.approx(np.where(on_top, 0.2, 0.6), abs=0.003)


def test_what_unity_cannot_show_is_reported(quad, tmp_path):
    inputs = add_material(store_map(quad)).inputs
    inputs["Coat Weight"].default_value = 1
    add_texture(inputs["Normal"], flat(0.5, 0.5, 1, 1)).image = lost = bpy.data.images.new("Lost", 1, 1)
    lost.source, lost.filepath = "FILE", str(tmp_path / "lost.png")
    warnings = "\n".join(export_one(quad, tmp_path)[2].warnings)
    assert "lost its coat" in warnings and '"Lost" is missing' in warnings


def test_a_deleted_bake_layer_is_an_error(quad, tmp_path):
    store_map(quad).data.uv_layers[0].name = "Other"
    with pytest.raises(DiraoError, match='no longer has the UV layer "UVMap"'):
        export_here([quad], tmp_path)


def test_shape_keys_hidden_parents_and_text_go_out(quad, scene, tmp_path):
    quad.shape_key_add(name="Basis")
    quad.shape_key_add(name="Raised").data[0].co.z = 1
    holder = bpy.data.objects.new("Holder", None)
    scene.collection.objects.link(holder)
    quad.parent, holder.location, holder.hide_viewport = holder, (1, 2, 3), True
    bpy.ops.object.text_add(location=(0, 0, 5))
    text = bpy.context.object
    text.data.body = "I"
    quick_bake([text], size=16)
    meshes = read_fbx(export_here([store_map(quad), text], tmp_path).model)["meshes"]
    assert (meshes["Quad"]["shapes"], meshes["Quad"]["parent"]) == (["Raised"], "Holder")
    assert meshes["Quad"]["columns"][3] == pytest.approx([1, 3, -2])
    assert meshes["Text"]["columns"][3] == pytest.approx([0, 5, 0], abs=1e-5)


def test_udim_textures_follow_their_tiles(scene, tmp_path):
    for tile, color in ((1001, "red"), (1002, "blue")):
        Image.new("RGB", (4, 4), color).save(tmp_path / f"skin.{tile}.png")
    quads = [store_map(add_quad(f"Quad{u}", uvs=np.add(UNIT_UVS, (u, 0)))) for u in (0, 1)]
    node = add_texture(add_material(quads[0]).inputs["Base Color"], flat(0, 0, 0, 1))
    node.image = bpy.data.images.load(str(tmp_path / "skin.1001.png"))
    node.image.source = "TILED"
    quads[1].data.materials.append(quads[0].data.materials[0])
    renderers, materials = import_model(export_here(quads, tmp_path / "out").model, tmp_path)
    colors = [materials[each.material_names[0]].sample("_MainTex", MIDDLE)[0] for each in renderers.values()]
    np.testing.assert_allclose(colors, [[1, 0, 0, 1], [0, 0, 1, 1]])


def test_linked_objects_instances_and_sheared_children_keep_their_places(scene, tmp_path):
    prop = bpy.data.collections.new("Prop")
    prop.objects.link(add_quad("Linked", location=(0, 0, 2)))
    add_material(prop.objects[0])
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {prop})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Prop"]
    linked = wanted.collections[0].objects[0]
    instance, parent, child = bpy.data.objects.new("Instance", None), add_quad("Parent"), add_quad("Child")
    for obj in (linked, instance):
        bpy.context.scene.collection.objects.link(obj)
    instance.instance_type, instance.instance_collection = "COLLECTION", wanted.collections[0]
    instance.location.x, parent.scale.x, child.rotation_euler.z, child.location.z = 5, 3, np.pi / 4, 1
    child.parent, child.matrix_parent_inverse = parent, Matrix.Diagonal((1 / 3, 1, 1, 1))
    objects = [linked, instance, parent, child]
    quick_bake(objects, size=16)
    renderers, materials = import_model(export_here(objects, tmp_path / "out").model, tmp_path)
    corners = {name: each.world_positions.max(axis=(0, 1)) for name, each in renderers.items()}
    assert corners["Linked"] == pytest.approx([0.5, 2, 0.5], abs=1e-4)
    assert corners["Instance"] == pytest.approx([-4.5, 2, 0.5], abs=1e-4)
    assert corners["Child"] == pytest.approx([0.5**0.5, 1, 0.5**0.5], abs=1e-4)
    assert renderers["Instance"].shade(materials)[1] == pytest.approx(1, abs=0.02)


def test_vertex_occlusion_becomes_ao_along_the_normal(quad, tmp_path):
    quick_bake([quad], target="vertex-occlusion")
    quad.data.color_attributes[0].data.foreach_set("color", [0.25] * 16)
    renderer, material, _ = export_one(quad, tmp_path)
    bent, ao = renderer.shade({renderer.material_names[0]: material})
    assert angle_between(bent, [0, 1, 0]).max() < 0.1 and ao == pytest.approx(0.75)
