"""The exported files, read as the engines read them, against rays traced on the exported mesh itself."""

import bpy
import numpy as np
import pytest
from support.exports import (
    add_animated_rig,
    add_second_layer,
    add_valley,
    assert_true_to_the_mesh,
    export_here,
)
from support.fbx_reader import read_fbx
from support.gltf import Glb
from support.plans import quick_bake
from support.scenes import angle_between
from support.unity import centres, import_model, read_renderers, sample

UV2 = 4
UNEVEN_MIRROR = -1.6, 0.7, 1.1


@pytest.fixture
def baked(scene, tmp_path):
    """Bakes once, and returns a function that exports the result afresh each time."""

    def bake(*objects, **options):
        quick_bake(objects, **{"size": 32, "quality": "final", **options})
        names = [obj.name for obj in objects]
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Valley.blend"))

        def export(**settings):
            bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "Valley.blend"))
            folder = tmp_path / "-".join(["out", *settings.values()])
            return export_here([bpy.data.objects[name] for name in names], folder, **settings).model

        return export

    return bake


def check_in_unity(model):
    renderers, materials = import_model(model, model.parents[1])
    for each in renderers.values():
        assert_true_to_the_mesh(each.world_positions, each.world_normals, *each.shade(materials))
    return next(iter(renderers.values())), list(materials.values())


@pytest.mark.parametrize("scale", [(1, 1, 1), UNEVEN_MIRROR])
def test_a_turned_model_keeps_its_bent_normals(baked, scale):
    valley = add_valley()
    valley.scale = scale
    export = baked(valley)
    for pipeline, setting in (("urp", "_MapSpace"), ("hdrp", "_NormalMapSpace")):
        for number, space in enumerate(("tangent", "object")):
            _, (material,) = check_in_unity(export(space=space, pipeline=pipeline))
            assert material.floats[setting] == number


@pytest.mark.parametrize(
    "encoding", [{"space": "tangent", "flip_green": True}, {"space": "world", "axes": "gltf"}]
)
def test_any_stored_encoding_is_converted_on_mirrored_uvs(baked, encoding):
    valley = add_valley(uvs=lambda u, v: (1 - u, v))
    valley.scale = 1.5, 0.8, 1
    export = baked(valley, **encoding)
    for space in ("tangent", "object"):
        check_in_unity(export(space=space))


@pytest.mark.parametrize("normal_map", [False, True])
def test_a_map_on_the_second_channel_shares_the_tangents(baked, normal_map):
    export = baked(add_second_layer(add_valley(), normal_map), uv="Bake", space="tangent")
    for space in ("tangent", "object"):
        renderer, (material,) = check_in_unity(export(space=space))
        assert material.floats["_MapSource"] == UV2
    # The tangents point along U of the normal map's layer if there is one, and of the bake's if not.
    edges, steps = (each[:, 1:] - each[:, :1] for each in (renderer.positions, renderer.uvs[not normal_map]))
    assert angle_between(np.linalg.solve(steps, edges)[:, 0], centres(renderer.tangents)).max() < 6
    check_in_unity(export(pipeline="hdrp"))
    check_in_unreal(export(to="unreal"))
    check_in_godot(export(to="godot"))


def check_in_unreal(model):
    mesh = read_renderers(model)["Valley"]
    bent, ao = (
        sample(model.with_name(f"Valley_{name}.png"), centres(mesh.uvs[1])) for name in ("bent", "ao")
    )
    bent = mesh.from_tangent_space((bent[:, :3] * 2 - 1) * [1, -1, 1], centres)
    assert_true_to_the_mesh(mesh.world_positions, mesh.world_normals, bent, ao[:, 0])


def check_in_godot(model):
    glb = Glb(model)
    (primitive,) = glb.document["meshes"][0]["primitives"]
    occlusion = glb.document["materials"][0]["occlusionTexture"]
    uvs = centres(glb.corners(primitive, f"TEXCOORD_{occlusion['texCoord']}")) * [1, -1] + [0, 1]
    positions, normals, tangents = (
        glb.corners(primitive, name) for name in ("POSITION", "NORMAL", "TANGENT")
    )
    normal, (tangent, sign) = centres(normals), np.split(centres(tangents), [3], axis=1)
    x, y, z = np.split(sample(model.with_name("Valley_bent.png"), uvs)[:, :3] * 2 - 1, 3, axis=1)
    bent = x * tangent + y * sign * np.cross(normal, tangent) + z * normal
    assert_true_to_the_mesh(positions, normals, bent, sample(glb.image(occlusion), uvs)[:, 0])


@pytest.mark.parametrize(("space", "subdivided"), [("auto", True), ("object", False)])
def test_a_skinned_model_goes_out_at_rest_with_its_bones_and_actions(baked, space, subdivided):
    valley = add_valley()
    bpy.context.view_layer.update()
    x, y, z = np.mean([valley.matrix_world @ vertex.co for vertex in valley.data.vertices], axis=0)
    add_animated_rig(valley)
    if subdivided:
        valley.modifiers.new("Subdivision", "SUBSURF").render_levels = 1
    model = baked(valley, space=space)(space="object")
    renderer, (material,) = check_in_unity(model)
    assert material.floats["_MapSpace"] == 0
    assert renderer.world_positions.mean(axis=(0, 1)) == pytest.approx([-x, z, -y], abs=0.06)
    fbx = read_fbx(model)
    mesh = fbx["meshes"]["Valley"]
    assert (mesh["weighted_share"], len(fbx["takes"])) == (1, 1)
    np.testing.assert_allclose(mesh["poses"], mesh["bind_poses"], atol=1e-4)


def test_each_udim_tile_and_each_linked_duplicate_has_its_own_material(scene, baked):
    valley = add_valley()
    for face in valley.data.polygons:
        for corner in face.loop_indices if face.center.x > 0.5 else ():
            valley.data.uv_layers[0].uv[corner].vector.x += 1
    twin = valley.copy()
    scene.collection.objects.link(twin)
    twin.scale = 1, 1.7, 1
    _, materials = check_in_unity(baked(valley, twin, uv="UVMap", occluders="self")())
    assert len(materials) == 4


def test_a_turned_copy_can_share_a_map(scene, tmp_path):
    valley = add_valley()
    quick_bake([valley], size=32, quality="final")
    copy = valley.copy()
    copy.data, copy.rotation_euler = valley.data.copy(), (2, 0, 1)
    scene.collection.objects.link(copy)
    _, materials = check_in_unity(export_here([valley, copy], tmp_path).model)
    assert len(materials) == 1


def test_a_generated_layer_on_a_baked_mesh_goes_out_under_the_objects_name(baked):
    valley = add_valley()
    valley.modifiers.new("Mirror", "MIRROR").use_mirror_merge = False
    renderer, (material,) = check_in_unity(baked(valley, size=64)())
    assert (renderer.name, material.floats["_MapSource"]) == ("Valley", UV2)


@pytest.mark.parametrize(("space", "skinned"), [("object", False), ("object", True), ("tangent", True)])
def test_vertex_colors_carry_the_map(baked, space, skinned):
    valley = add_valley()
    valley.scale = (1, 1, 1) if skinned else UNEVEN_MIRROR
    if space == "object":
        valley.data.uv_layers.remove(valley.data.uv_layers[0])
    if skinned:
        add_animated_rig(valley)
    export = baked(valley, target="vertex", quality="draft")
    for exported in ("tangent", "object"):
        check_in_unity(export(space=exported))
