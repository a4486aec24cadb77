"""What blocks the sky in the bake is what blocks it in the game."""

import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.bake.plan.object_choice import choose_objects
from directional_ao.bake_scripts.blender.data.node_trees import add_node, feed
from directional_ao.bake_scripts.blender.models.opening import open_model
from support.baking import bake_all, bake_map, split
from support.exports import add_texture, flat
from support.model_files import GltfDraft
from support.plans import add_rig, ao_near, quick_bake
from support.scenes import add_box, add_material, add_quad, angle_between
from support.shapes import add_ceiling, add_wall

UP = 0, 0, 1


def under(shader_of):
    """The AO under an endless ceiling. `shader_of` may replace its Principled BSDF."""
    shader = add_material(ceiling := add_ceiling())
    tree = shader.id_data
    if other := shader_of(tree, shader, ceiling):
        feed(tree.nodes["Material Output"].inputs[0], other.outputs[0])
    return bake_map(add_quad("Floor")).ao.mean()


@pytest.mark.parametrize(("transmission", "metallic", "ao"), [(0.6, 0, 0.6), (1, 0, 1), (1, 1, 0)])
def test_glass_lets_the_sky_through_by_its_transmission(scene, transmission, metallic, ao):
    def set_up(tree, shader, ceiling):
        shader.inputs["Transmission Weight"].default_value = transmission
        shader.inputs["Metallic"].default_value = metallic

    assert under(set_up) == pytest.approx(ao, abs=0.02)


def test_a_glass_shader_is_clear(scene):
    assert under(lambda tree, *_: add_node(tree, "BsdfGlass")) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("ray", "clear_for_it", "ao"),
    [("Is Camera Ray", False, 0), ("Is Camera Ray", True, 1), ("Is Shadow Ray", True, 1)],
)
def test_an_unlit_surface_blocks_and_one_that_hides_from_camera_or_shadows_does_not(
    scene, ray, clear_for_it, ao
):
    def mixed(tree, shader, ceiling):
        shaders = [add_node(tree, kind).outputs[0] for kind in ("Emission", "BsdfTransparent")]
        return add_node(
            tree,
            "MixShader",
            add_node(tree, "LightPath").outputs[ray],
            *shaders[:: 1 if clear_for_it else -1],
        )

    assert under(mixed) == pytest.approx(ao, abs=0.02)


def test_alpha_may_be_a_property_of_the_object(scene):
    def set_up(tree, shader, ceiling):
        ceiling["opacity"] = 0.75
        node = add_node(tree, "Attribute", attribute_type="OBJECT", attribute_name="opacity")
        feed(shader.inputs["Alpha"], node.outputs["Fac"])

    assert under(set_up) == pytest.approx(0.25, abs=0.02)


def test_what_casts_no_shadow_does_not_occlude_but_is_baked(scene):
    dome = add_box("Dome", (9, 9, 9))
    dome.visible_shadow = False
    assert bake_map(dome).ao.min() > 0.99
    assert bake_map(add_quad("Floor")).ao.min() > 0.99


@pytest.mark.parametrize("how", ["hidden", "hidden, required", "another scene", "a coarser level"])
def test_what_a_gltf_hides_or_offers_instead_does_not_occlude(scene, tmp_path, how):
    draft, name = GltfDraft(), "KHR_node_visibility"
    floor = draft.node("Floor", draft.quad())
    lid = draft.node("Lid", draft.quad(), translation=[0, 0.1, 0])
    draft.document["scenes"][0]["nodes"] = [floor]
    if how.startswith("hidden"):
        draft.node("Holder", children=[lid], extensions={name: {"visible": False}})
        draft.document |= {"extensionsUsed": [name]} | ({"extensionsRequired": [name]} if "," in how else {})
    elif how == "another scene":
        draft.add("scenes", nodes=[lid])
    else:
        draft.document["nodes"][floor]["extensions"] = {"MSFT_lod": {"ids": [lid]}}
    open_model(draft.save(tmp_path / "a.gltf"))
    (only,) = choose_objects()
    assert bake_map(only).ao.min() > 0.99


def test_a_scenes_root_may_have_a_parent_outside_the_scene(scene, tmp_path):
    draft = GltfDraft()
    floor = draft.node("Floor", draft.quad())
    draft.node("Parent", children=[floor])
    draft.document["scenes"][0]["nodes"] = [floor]
    open_model(draft.save(tmp_path / "a.gltf"))
    assert [obj.name for obj in choose_objects()] == ["Floor"]


@pytest.mark.parametrize("separate", [False, True])
def test_a_toon_outline_blocks_nothing(scene, separate):
    bpy.ops.mesh.primitive_uv_sphere_add()
    add_material(ball := bpy.context.object, "Skin")
    if separate:
        bpy.ops.mesh.primitive_uv_sphere_add(radius=1.02)
        bpy.context.object.data.flip_normals()
    else:
        shell = ball.modifiers.new("Outline", "SOLIDIFY")
        shell.thickness, shell.offset, shell.use_flip_normals, shell.material_offset = 0.02, 1, True, 1
    add_material(bpy.context.object, "Outline")
    bpy.data.materials["Outline"].use_backface_culling = True
    assert bake_map(ball, size=64).ao.mean() > 0.98


def test_a_culled_room_is_no_outline_of_its_furniture(scene):
    room = add_box("Room", (4, 4, 3))
    room.data.flip_normals()
    add_material(room)
    room.data.materials[0].use_backface_culling = True
    assert bake_map(add_box("Wardrobe", (2, 2, 2.9))).ao.max() < 0.01


@pytest.mark.parametrize(("culled", "ao"), [(False, 0.5), (True, 0)])
def test_a_two_sided_rug_that_faces_the_floor_gets_its_open_side(scene, culled, ao):
    add_quad("Ground", 99, (0, 0, -0.001))
    add_wall()
    add_material(rug := add_quad("Rug", 0.5))
    rug.data.flip_normals()
    rug.data.materials[0].use_backface_culling = culled
    baked = bake_map(rug)
    assert baked.ao.mean() == pytest.approx(ao, abs=0.02)
    # It is mirrored to the front, since shaders mirror it again for a back face.
    lean = np.radians(32.5)
    assert culled or angle_between(baked.bent.mean(axis=(0, 1)), [-np.sin(lean), 0, -np.cos(lean)]) < 2


def test_a_two_sided_ceiling_keeps_its_shade(scene):
    add_quad("Ground", 999)
    (ceiling := add_quad("Ceiling", 4, (0, 0, 2.5))).data.flip_normals()
    assert bake_map(ceiling).ao.mean() < 0.1


def test_a_missing_normal_map_is_left_out_and_named(scene, tmp_path):
    image = add_texture(add_material(floor := add_quad("Floor")).inputs["Normal"], flat(1, 0, 1, 1)).image
    image.unpack(method="REMOVE")
    image.source, image.filepath = "FILE", str(tmp_path / "gone.png")
    report, (pixels,) = bake_all([floor], axes="blender")
    assert angle_between(split(pixels).bent, UP).max() < 1 and '"gone.png" is missing' in report.warnings[0]


def test_a_plane_that_is_scaled_flat_keeps_its_normal(scene):
    (floor := add_quad("Floor")).scale.z = 0
    assert angle_between(bake_map(floor).bent, UP).max() < 1


@pytest.mark.parametrize("veiled_faces", [0, 1])
def test_a_pin_keeps_its_shadow_beside_a_clear_material(scene, veiled_faces):
    floor, pin = add_quad("Floor"), add_box("Pin", (0.002, 0.002, 0.04), (0.1013, 0.2021, 0.02))
    add_material(pin, "Steel")
    add_material(pin, "Veil").inputs["Alpha"].default_value = 0.5
    for face in pin.data.polygons:
        face.material_index = veiled_faces * (face.normal.z > 0.5)
    assert bake_map(floor, size=1024).ao.min() < 0.8


HOUSE = [
    ((0, 3), (6, 0.1)),
    ((3, 0), (0.1, 6)),
    ((-3, 0), (0.1, 6)),
    ((-1.75, -3), (2.5, 0.1)),
    ((1.75, -3), (2.5, 0.1)),
]


@pytest.mark.parametrize(("unit", "lawn"), [(1, 0), (1, 100), (0.01, 16), (1000, 0)])
def test_a_room_is_never_black_whatever_surrounds_it_and_in_any_unit(scene, unit, lawn):
    scene.unit_settings.scale_length, floor = unit, add_quad("Floor", 6 / unit)
    boxes = [((*size, 2.6), (*place, 1.3)) for place, size in HOUSE] + [((6.1, 6.1, 0.1), (0, 0, 2.6))]
    parts = [add_box("Wall", *np.divide(each, unit)) for each in boxes]
    parts += [add_quad("Lawn", lawn / unit, (0, 0, -0.05 / unit))] if lawn else []
    quick_bake([floor, *parts], distance="auto")
    assert ao_near(floor, (0, 0, 0)) > 0.5


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_bookshelf_and_a_solid_block_keep_their_unlimited_distance(scene, unit):
    scene.unit_settings.scale_length = unit
    boxes = [((0.8, 0.4, 0.02), (0, 0, z)) for z in np.linspace(0, 2, 7)] + [((0.8, 0.02, 2), (0, 0.2, 1))]
    boxes += [((0.02, 0.4, 2), (x, 0, 1)) for x in (-0.4, 0.4)] + [((6, 6, 6), (8, 0, 2))]
    parts = [add_box("Board", *np.divide(each, unit)) for each in boxes] + [add_quad("Ground", 30 / unit)]
    assert quick_bake(parts, distance="auto").maps[0].record.distance is None


def hang_on(rig, *objects):
    for obj in objects:
        obj.parent, obj.parent_type, obj.parent_bone = rig, "BONE", rig.data.bones[0].name


@pytest.mark.parametrize("texture_set", ["object", "atlas"])
@pytest.mark.parametrize(("bone", "is_swapped"), [("handslot.l", True), ("head", False)])
def test_gear_that_takes_one_place_on_a_hand_shades_only_itself(scene, bone, is_swapped, texture_set):
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    rig.data.bones[0].name = bone
    inner, outer = add_box("Inner", (1, 1, 1)), add_box("Outer", (1.2, 1.2, 1.2))
    hang_on(rig, inner, outer)
    body = add_quad("Body", location=(0, 0, 0.3))
    report = quick_bake([inner, outer, body], texture_set=texture_set, size=64)
    assert (ao_near(inner, (0, 0, 2)) > 0.98) == is_swapped
    assert (ao_near(body, (0, 0, 0.3)) > 0.98) == is_swapped
    assert any('"Inner"' in note and "swapped" in note for note in report.notes) == is_swapped


@pytest.mark.parametrize(("options", "ao"), [({}, 1), ({"pose": "current"}, 0), ({"space": "world"}, 0)])
def test_a_rig_is_baked_at_rest_and_keeps_its_pose(scene, options, ao):
    floor, rig = add_quad("Floor"), add_rig(add_quad("Lid", size=40, location=(0, 0, -0.1)))
    rig.pose.bones[0].location.y = 0.2  # along the bone, which points up
    assert bake_map(floor, **options).ao.mean() == pytest.approx(ao, abs=0.01)
    assert rig.data.pose_position == "POSE"


def test_gear_in_an_atlas_does_not_land_inside_the_level(scene):
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    rig.data.bones[0].name = "hand"
    hang_on(rig, sword := add_box("Sword", (1, 1, 1)), axe := add_box("Axe", (1.2, 1.2, 1.2)))
    add_quad("Roof", size=1000, location=(0, 0, 5))
    quick_bake([add_quad("Body"), sword, axe], texture_set="atlas", size=64)
    assert min(ao_near(sword, (0, 0, 2)), ao_near(axe, (0, 0, 2))) > 0.98


@pytest.mark.parametrize(("alpha", "is_interior"), [(0.9, False), (1, True)])
def test_dim_leaves_are_no_floor_of_a_room(scene, alpha, is_interior):
    leaves, crown = add_quad("Leaves", size=4), add_quad("Crown", size=30, location=(0, 0, 2))
    add_material(leaves).inputs["Alpha"].default_value = alpha
    report, _ = bake_all([leaves, crown], distance="auto")
    assert (report.maps[0].record.distance is not None) == is_interior
