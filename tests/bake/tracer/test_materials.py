import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.blender.data.arrays import read_pixels
from directional_ao.bake_scripts.blender.data.node_trees import calculate
from directional_ao.bake_scripts.blender.occluders import cutouts, occluder
from directional_ao.bake_scripts.blender.occluders.cutouts import Trimmer
from support.baking import bake_all, bake_map, split, trace_points
from support.scenes import UNIT_UVS, UP, add_box, add_material, add_mesh, add_quad, angle_between
from support.shapes import add_ceiling, add_image_node, add_normal_map, add_wall

STEEP = np.array([np.sin(np.radians(45)), 0, np.cos(np.radians(45))])


@pytest.fixture
def floor(scene):
    return add_quad("Floor", 0.1)


def test_a_cutout_occludes_by_its_alpha_texture(floor):
    shader = add_material(add_ceiling())
    tree = shader.id_data
    half_clear = add_image_node(tree, [[(1, 1, 1, 0), (1, 1, 1, 1)]])
    tree.links.new(half_clear.outputs["Alpha"], shader.inputs["Alpha"])
    floor.scale = (0.01,) * 3
    baked = bake_map(floor)
    assert baked.ao.mean() == pytest.approx(0.5, abs=0.01)
    assert angle_between(baked.bent.mean(axis=(0, 1)), (-2 / np.pi, 0, 1)) < 1
    assert bake_map(floor, cutouts=False).ao.max() < 0.01


def test_many_faint_layers_multiply(floor):
    for layer in range(12):
        add_material(add_ceiling(0.5 + layer / 100)).inputs["Alpha"].default_value = 0.1
    assert bake_map(floor, quality="final").ao.mean() == pytest.approx(0.9**12, abs=0.01)


def test_distance_is_measured_from_the_surface_also_behind_a_cutout(floor):
    add_material(add_ceiling(0.3)).inputs["Alpha"].default_value = 0
    add_ceiling(0.5)
    assert bake_map(floor, distance=1, falloff="linear").ao.mean() == pytest.approx(0.75, abs=0.01)


def test_transparency_is_found_inside_a_node_group(floor):
    shader = add_material(add_ceiling())
    tree = shader.id_data
    group = bpy.data.node_groups.new("Fade", "ShaderNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Shader", in_out=side, socket_type="NodeSocketShader")
    mix = group.nodes.new("ShaderNodeMixShader")
    mix.inputs[0].default_value = 0.8
    group.links.new(group.nodes.new("ShaderNodeBsdfTransparent").outputs[0], mix.inputs[1])
    group.links.new(group.nodes.new("NodeGroupInput").outputs[0], mix.inputs[2])
    group.links.new(mix.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])
    fade = tree.nodes.new("ShaderNodeGroup")
    fade.node_tree = group
    shader.inputs["Alpha"].default_value = 0.5
    tree.links.new(shader.outputs[0], fade.inputs[0])
    tree.links.new(fade.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    assert bake_map(floor).ao.mean() == pytest.approx(1 - 0.8 * 0.5, abs=0.01)
    assert len(group.interface.items_tree) == 2
    assert list(bpy.data.node_groups) == [group]


def test_a_glowing_occluder_only_blocks_and_fog_does_not(floor):
    add_material(add_wall()).inputs["Emission Strength"].default_value = 50
    shader = add_material(add_box("Fog", (5, 5, 5)))
    tree = shader.id_data
    tree.nodes.remove(shader)
    volume = tree.nodes.new("ShaderNodeVolumeScatter")
    tree.links.new(volume.outputs[0], tree.nodes["Material Output"].inputs["Volume"])
    assert bake_map(floor).ao.mean() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_steep_normal_map_on_an_open_surface_is_the_bent_normal(floor, mirror):
    add_normal_map(floor, [[STEEP, UP]])
    floor.scale.x, floor.rotation_euler = mirror, (0.5, 1, 2)
    baked = bake_map(floor)
    assert baked.ao.min() > 0.999
    assert angle_between(baked.bent[:, :8], STEEP).max() < 0.5
    assert angle_between(baked.bent[:, 8:], UP).max() < 0.5
    assert angle_between(bake_map(floor, normal_maps=False).bent, UP).max() < 0.1


@pytest.mark.parametrize("lean", [(-0.34, 0), (0.34, 0), (0, 0.34)])
def test_a_normal_map_beside_a_wall_is_close_to_tracing_with_it(floor, lean):
    normal = np.array([*lean, np.sqrt(1 - 0.34**2)])
    add_normal_map(floor, [[normal]])
    add_wall()
    baked = bake_map(floor)
    ao, moment = trace_points((0, 0, 0), normal, UP)
    assert baked.ao.mean() == pytest.approx(ao[0], abs=0.025)
    assert angle_between(baked.bent.mean(axis=(0, 1)), moment[0]) < 8


def test_a_bump_map_leans_the_normal_down_its_slope(scene):
    floor = add_quad("Floor")
    shader = add_material(floor)
    tree = shader.id_data
    ramp, bump = tree.nodes.new("ShaderNodeTexGradient"), tree.nodes.new("ShaderNodeBump")
    bump.inputs["Distance"].default_value = 0.5
    tree.links.new(ramp.outputs[1], bump.inputs["Height"])
    tree.links.new(bump.outputs[0], shader.inputs["Normal"])
    assert angle_between(bake_map(floor).bent[2:-2, 2:-2], (-0.5, 0, 1)).max() < 1


def test_mirrored_halves_on_the_same_uvs_share_a_tangent_space_normal_map(scene):
    vertices = [(x, y, 0) for y in (0, 1) for x in (-1, 0, 1)]
    floor = add_mesh(
        "Floor", vertices, [(1, 2, 5, 4), (0, 1, 4, 3)], UNIT_UVS + [(1 - u, v) for u, v in UNIT_UVS]
    )
    add_normal_map(floor, [[STEEP]])
    assert angle_between(bake_map(floor, uv="UVMap", space="tangent").bent, STEEP).max() < 0.5


def test_each_object_of_an_atlas_keeps_its_own_normal_map(scene):
    halves = [np.array(UNIT_UVS) * (0.5, 1) + (left, 0) for left in (0, 0.5)]
    plain, mapped = (add_quad(f"Floor {i}", location=(3 * i, 0, 0), uvs=uvs) for i, uvs in enumerate(halves))
    add_normal_map(mapped, [[STEEP]])
    mapped.rotation_euler.z = 1
    bent = split(bake_all([plain, mapped], texture_set="atlas", uv="UVMap")[1][0]).bent
    assert angle_between(bent[:, :8], UP).max() < 0.5
    assert angle_between(bent[:, 8:], STEEP).max() < 0.5


def test_a_normal_map_is_read_on_a_mesh_whose_uv_layers_are_all_taken(floor):
    add_normal_map(floor, [[STEEP]])
    for _ in range(7):
        floor.data.uv_layers.new()
    assert angle_between(bake_map(floor).bent, STEEP).max() < 0.5


@pytest.mark.parametrize("masked", [False, True])
def test_trimming_a_cutout_changes_no_ray(floor, masked):
    card = add_quad("Card", 2, (0, 0, 0.3))
    shader = add_material(card)
    tree, leaves = shader.id_data, np.zeros((128, 128, 4))
    leaves[20:60, 30:70] = leaves[90:92, 10:120] = 0.8
    alpha = add_image_node(tree, leaves).outputs["Alpha"]
    if masked:  # as the glTF importer builds it
        alpha = calculate(tree, "SUBTRACT", 1, calculate(tree, "LESS_THAN", alpha, 0.5))
    tree.links.new(alpha, shader.inputs["Alpha"])
    assert 0.5 < sum(face.area for face in Trimmer([card.data]).copy(card.data).polygons) < 2
    trimmed = bake_map(floor)

    tree.links.new(calculate(tree, "ABSOLUTE", alpha), shader.inputs["Alpha"])
    assert len(Trimmer([card.data]).copy(card.data).polygons) == 1
    assert trimmed.ao.mean() < 0.9
    assert trimmed.ao == pytest.approx(bake_map(floor).ao, abs=0.02)


def test_a_cutout_on_a_named_layer_needs_no_render_layer(floor):
    ceiling = add_ceiling()
    ceiling.data.uv_layers.new(name="Leaves")
    ceiling.data.attributes.remove(ceiling.data.attributes["UVMap"])  # as Geometry Nodes can
    shader = add_material(ceiling)
    tree = shader.id_data
    layer, picture = tree.nodes.new("ShaderNodeUVMap"), add_image_node(tree, [[(1, 1, 1, 0.5)]])
    layer.uv_map = "Leaves"
    tree.links.new(layer.outputs[0], picture.inputs["Vector"])
    tree.links.new(picture.outputs["Alpha"], shader.inputs["Alpha"])
    assert bake_map(floor).ao.mean() == pytest.approx(0.5, abs=0.02)


def add_clear_ceilings(share_the_mesh):
    first = add_ceiling()
    shader = add_material(first)
    tree = shader.id_data
    tree.links.new(add_image_node(tree, np.zeros((64, 64, 4))).outputs["Alpha"], shader.inputs["Alpha"])
    add_ceiling(0.6).data = first.data if share_the_mesh else first.data.copy()


def test_meshes_that_share_a_cutout_image_read_it_once(floor, monkeypatch):
    add_clear_ceilings(share_the_mesh=False)
    images = []
    monkeypatch.setattr(cutouts, "read_pixels", lambda image: images.append(image) or read_pixels(image))
    assert bake_map(floor).ao.min() > 0.99
    assert len(images) == 1


def test_with_cutouts_off_an_instanced_cutout_is_solid(floor, monkeypatch):
    add_clear_ceilings(share_the_mesh=True)
    monkeypatch.setattr(occluder, "MAX_MERGED_COPIES", 0)
    assert bake_map(floor, cutouts=False).ao.max() < 0.01


def test_a_cutout_that_shows_where_its_alpha_is_zero_is_not_trimmed(floor):
    shader = add_material(add_ceiling())
    tree = shader.id_data
    alpha = add_image_node(tree, np.zeros((64, 64, 4))).outputs["Alpha"]
    tree.links.new(alpha, shader.inputs["Alpha"])
    assert bake_map(floor).ao.min() > 0.99
    tree.links.new(calculate(tree, "SUBTRACT", 1, alpha), shader.inputs["Alpha"])
    assert bake_map(floor).ao.max() < 0.01
