"""The exported files, read as Unity reads them, against rays traced on the exported mesh itself."""

import bpy
import numpy as np
import pytest
from support.exports import (
    add_layer,
    add_material,
    add_rig,
    add_texture,
    add_valley,
    export_here,
    flat,
    quick_bake,
    traced,
)
from support.fbx_reader import read_fbx
from support.scenes import angle_between
from support.unity import centres, import_model, read_renderers, sample


def bake_well(*objects, **options):
    quick_bake(*objects, **{"size": 64, "quality": "final", **options})


def assert_true_to_the_mesh(renderer, bent, ao, degrees=2):
    true_bent, true_ao = traced(renderer.world_positions, renderer.world_normals)
    assert angle_between(true_bent, centres(renderer.world_normals)).mean() > 10
    errors = angle_between(bent, true_bent)
    print("ERR", errors.mean(), np.percentile(errors, 95), errors.max())
    assert np.percentile(errors, 95) < degrees
    assert np.abs(ao - true_ao).mean() < 0.02


def export_and_check(objects, folder, **options):
    renderers, materials = import_model(export_here(objects, folder, **options).model, folder)
    for renderer in renderers.values():
        assert_true_to_the_mesh(renderer, *renderer.shade(materials))
    return next(iter(renderers.values())), next(iter(materials.values()))


def with_second_layer(normal_map):
    """Its own layer tiles at a slant, or is a palette; the bake's is turned and mirrored."""
    valley = add_valley()
    add_layer(valley, "Bake", lambda u, v: (v, u))
    own = valley.data.uv_layers[0].uv
    for corner in own:
        corner.vector = (
            (3 * corner.vector.x + corner.vector.y, 2 * corner.vector.y) if normal_map else (0.5, 0.5)
        )
    if normal_map:
        add_texture(add_material(valley).inputs["Normal"], flat(0.5, 0.5, 1, 1))
    return valley


@pytest.mark.parametrize("pipeline", ["urp", "hdrp"])
@pytest.mark.parametrize("space", ["tangent", "object"])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-1.6, 0.7, 1.1)], ids=["plain", "mirrored-and-stretched"])
def test_a_turned_model_keeps_its_bent_normals(scene, tmp_path, scale, space, pipeline):
    valley = add_valley()
    valley.scale = scale
    bake_well(valley)
    _, material = export_and_check([valley], tmp_path, space=space, pipeline=pipeline)
    assert material.floats.get("_MapSpace", material.floats.get("_NormalMapSpace")) == (space == "object")


@pytest.mark.parametrize("space", ["tangent", "object"])
@pytest.mark.parametrize(
    "baked", [{"space": "tangent", "flip_green": True}, {"space": "world", "axes": "gltf"}]
)
def test_any_stored_encoding_is_converted(scene, tmp_path, baked, space):
    valley = add_valley(uvs=lambda u, v: (1 - u, v))
    valley.scale = 1.5, 0.8, 1
    bake_well(valley, **baked)
    export_and_check([valley], tmp_path, space=space)


@pytest.mark.parametrize("space", ["tangent", "object"])
@pytest.mark.parametrize("normal_map", [False, True])
def test_a_map_on_the_second_channel_shares_the_tangents(scene, tmp_path, normal_map, space):
    valley = with_second_layer(normal_map)
    bake_well(valley, uv="Bake", space="tangent")
    renderer, material = export_and_check([valley], tmp_path, space=space)
    assert material.floats["_MapSource"] == 1
    # The tangents point along U of the normal map's layer if there is one, and of the bake's if not.
    edges, steps = (each[:, 1:] - each[:, :1] for each in (renderer.positions, renderer.uvs[not normal_map]))
    assert angle_between(np.linalg.solve(steps, edges)[:, 0], centres(renderer.tangents)).max() < 6


@pytest.mark.parametrize("space", ["auto", "object"])
@pytest.mark.parametrize("subdivided", [False, True])
def test_a_skinned_model_goes_out_at_rest_with_its_bones_and_actions(scene, tmp_path, space, subdivided):
    valley = add_valley()
    bpy.context.view_layer.update()
    x, y, z = np.mean([valley.matrix_world @ vertex.co for vertex in valley.data.vertices], axis=0)
    add_rig(valley)
    if subdivided:
        valley.modifiers.new("Subdivision", "SUBSURF").render_levels = 1
    bake_well(valley, space=space)
    renderer, material = export_and_check([valley], tmp_path, space="object")
    assert material.floats["_MapSpace"] == 0
    assert renderer.world_positions.mean(axis=(0, 1)) == pytest.approx([-x, z, -y], abs=0.06)
    fbx = read_fbx(tmp_path / "Valley/Valley.fbx")
    mesh = fbx["meshes"]["Valley"]
    assert (mesh["weighted_share"], len(fbx["takes"])) == (1, 1)
    np.testing.assert_allclose(mesh["poses"], mesh["bind_poses"], atol=1e-4)


def test_each_udim_tile_and_each_linked_duplicate_has_its_own_material(scene, tmp_path):
    valley = add_valley()
    for face in valley.data.polygons:
        for corner in face.loop_indices if face.center.x > 0.5 else ():
            valley.data.uv_layers[0].uv[corner].vector.x += 1
    twin = valley.copy()
    scene.collection.objects.link(twin)
    twin.scale = 1, 1.7, 1
    bake_well(valley, twin, uv="UVMap", occluders="self")
    export_and_check([valley, twin], tmp_path)
    assert len(list(tmp_path.rglob("*.mat"))) == 4


def test_a_turned_copy_can_share_a_map(scene, tmp_path):
    valley = add_valley()
    bake_well(valley)
    copy = valley.copy()
    copy.data, copy.rotation_euler = valley.data.copy(), (2, 0, 1)
    scene.collection.objects.link(copy)
    export_and_check([valley, copy], tmp_path)
    assert len(list(tmp_path.rglob("*.png"))) == 1


def test_a_generated_layer_on_a_baked_copy_goes_out_under_the_objects_name(scene, tmp_path):
    valley = add_valley()
    valley.modifiers.new("Mirror", "MIRROR")
    bake_well(valley, size=128)
    renderer, material = export_and_check([valley], tmp_path)
    assert (renderer.name, material.floats["_MapSource"]) == ("Valley", 1)


@pytest.mark.parametrize("baked, space", [("object", "tangent"), ("tangent", "object"), ("world", "tangent")])
def test_vertex_colors_carry_the_map(scene, tmp_path, baked, space):
    valley = add_valley()
    valley.scale = -1.4, 1, 0.9
    if baked != "tangent":
        valley.data.uv_layers.remove(valley.data.uv_layers[0])
    bake_well(valley, target="vertex", space=baked)
    export_and_check([valley], tmp_path, space=space)


def test_unreal_gets_green_down(scene, tmp_path):
    valley = with_second_layer(normal_map=False)
    bake_well(valley, uv="Bake")
    model = export_here([valley], tmp_path, to="unreal").model
    renderer = read_renderers(model)["Valley"]
    bent, ao = (
        sample(model.with_name(f"Valley_{name}.png"), centres(renderer.uvs[1])) for name in ("bent", "ao")
    )
    assert_true_to_the_mesh(
        renderer, renderer.from_tangent_space((bent[:, :3] * 2 - 1) * [1, -1, 1], centres), ao[:, 0]
    )
