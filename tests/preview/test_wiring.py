"""The node group, as Cycles renders it. EEVEE is slow to start, so its turn comes in tests/ui."""

import bpy
import numpy as np
import pytest
from directional_ao import BakeSettings, bake
from directional_ao.bake_scripts.blender.data.stored_maps import StoredMap, store_maps
from directional_ao.bake_scripts.core.maps.encoding import Encoding
from directional_ao.bake_scripts.core.maps.record import MapRecord
from directional_ao.bake_scripts.preview.shader_nodes.wiring import add_nodes, has_nodes, remove_nodes
from support.pictures import (
    add_camera,
    add_normal_map,
    feed_image,
    give_map,
    paint,
    read_bent,
    render,
    renderer,
)
from support.scenes import UP, add_quad, angle_between

BENT = np.array([0.36, 0.48, 0.8])
SUN = np.array([0, 0.6, 0.8])
ALBEDO = np.array([0.8, 0.5, 0.2])


@pytest.fixture
def quad(scene):
    """Matte, under a sun that gives a white surface the value 1."""
    obj = add_quad("Quad", size=2)
    paint(obj, ALBEDO).inputs["Specular IOR Level"].default_value = 0
    obj.active_material.cycles.use_bump_map_correction = False
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.angle, sun.data.use_shadow = np.pi, 0, False
    sun.rotation_euler.x = -np.arcsin(0.6)
    scene.collection.objects.link(sun)
    add_camera(scene).location.z = 1
    return obj


def rendered(scene, tmp_path):
    return render(scene, tmp_path / "a.exr", samples=1)[4, 4, :3]


def wiring(material):
    links = material.node_tree.links
    joints = {
        (link.from_node.name, link.from_socket.name, link.to_node.name, link.to_socket.name) for link in links
    }
    return joints, set(material.node_tree.nodes.keys())


@pytest.mark.parametrize(
    ("stored", "encoding"),
    [
        ((-0.36, 0.8, -0.48), {"axes": "unity-y-up"}),
        ((0.36, -0.48, 0.8), {"space": "tangent", "flip_green": True}),
        ((0.36, 0.8, -0.48), {"space": "world", "axes": "gltf"}),
    ],
)
def test_a_render_shows_the_ao_and_the_bent_normal(scene, quad, tmp_path, stored, encoding):
    give_map(quad, np.array(stored) / 2 + 0.5, 0.5, **encoding)
    add_nodes([quad])
    assert rendered(scene, tmp_path) == pytest.approx(ALBEDO * 0.5 * (BENT @ SUN), abs=0.008)


@pytest.mark.parametrize(
    ("target", "value", "normal"),
    [("vertex", (*(BENT / 2 + 0.5), 0.25), BENT), ("vertex-occlusion", (0.75, 0.75, 0.75, 1), UP)],
)
def test_vertex_targets_render_too(scene, quad, tmp_path, target, value, normal):
    quad.data.color_attributes.new("Baked", "FLOAT_COLOR", "CORNER").data.foreach_set("color", value * 4)
    store_maps(quad, [StoredMap(MapRecord(Encoding(), target, attribute="Baked"))])
    add_nodes([quad])
    assert rendered(scene, tmp_path) == pytest.approx(ALBEDO * 0.25 * (normal @ SUN), abs=0.004)


def test_adding_twice_and_removing_gives_back_the_artists_material(quad):
    material = quad.active_material
    shader = material.node_tree.nodes["Principled BSDF"]
    feed_image(shader.inputs["Base Color"], np.ones((2, 2, 4)))
    add_normal_map(shader, BENT)
    before = wiring(material)
    give_map(quad, (0.5, 0.5, 1), 0.5)
    add_nodes([quad])
    add_nodes([quad])
    assert len(material.node_tree.nodes) == len(before[1]) + 1
    remove_nodes(material)
    assert wiring(material) == before
    assert not bpy.data.node_groups


def test_a_material_that_others_share_is_copied(quad):
    other = bpy.data.objects.new("Other", quad.data)
    give_map(quad, (0.5, 0.5, 1), 0.5)
    add_nodes([quad])
    assert has_nodes(quad.material_slots[0].material)
    assert not has_nodes(other.material_slots[0].material)


def test_a_wired_map_feeds_neither_the_preview_nor_the_next_bake(quad):
    give_map(quad, BENT / 2 + 0.5, 0.5)
    add_nodes([quad])
    light = renderer([quad], ambient_factor=1).light(mode="ambient-term")
    assert light[4, 4, :3] == pytest.approx(ALBEDO, abs=0.004)
    bake([quad], BakeSettings(size=8, quality="draft"))
    assert angle_between(read_bent(renderer([quad])), UP).max() < 1


def test_an_object_with_no_material_gets_one_and_an_odd_material_is_left_alone(scene):
    bare, glowing = add_quad("Bare"), add_quad("Glowing")
    shader = paint(glowing)
    shader.id_data.nodes.remove(shader)
    for obj in (bare, glowing):
        give_map(obj, (0.5, 0.5, 1), 0.5)
    materials, problems = add_nodes([bare, glowing])
    assert materials == [bare.active_material]
    assert problems == ['"Paint" has no Principled or Diffuse BSDF outside of groups.']
