import pytest
from directional_ao import DiraoError
from support.exports import add_animated_rig, add_second_layer, add_valley, export_here, store_map
from support.gltf import Glb, needs_validator, validator_complaints
from support.plans import quick_bake
from support.scenes import add_mesh, add_quad
from support.shapes import add_normal_map


@needs_validator
@pytest.mark.parametrize("to", ["gltf", "godot"])
def test_khronos_finds_nothing_wrong(scene, tmp_path, to):
    valley = store_map(add_second_layer(add_valley('a "b"'), normal_map=True), layer="Bake")
    add_animated_rig(valley)
    model = export_here([valley, store_map(add_quad("Bare"))], tmp_path, to=to).model
    # Blender parents a skinned mesh to its rig, which the validator frowns on.
    assert set(validator_complaints(model)) <= {"NODE_SKINNED_MESH_NON_ROOT"}
    document = Glb(model).document
    materials = {material["name"]: material for material in document["materials"]}
    assert materials["Paint"]["occlusionTexture"]["texCoord"] == 1
    assert materials["Paint"]["normalTexture"].get("texCoord", 0) == 0
    assert materials["Bare"]["occlusionTexture"]["texCoord"] == 0
    assert len(document["animations"]) == 1


def test_a_mesh_whose_active_layer_was_removed_bakes_and_exports(scene, tmp_path):
    quad = add_quad("Quad")
    quad.data.uv_layers.new(name="Other")
    quad.data.attributes.remove(quad.data.attributes["UVMap"])  # as Geometry Nodes can
    add_normal_map(quad, [[(0, 0, 1)]])
    quick_bake([quad])
    (material,) = Glb(export_here([quad], tmp_path, to="gltf").model).document["materials"]
    assert material["occlusionTexture"]["texCoord"] == 0


@needs_validator
def test_a_face_with_no_area_still_has_a_tangent(scene, tmp_path):
    points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 2), (0, 0, 3)]
    obj = add_mesh("Sliver", points, [(0, 1, 2), (3, 4, 5)], [(0, 0), (1, 0), (0, 1)] * 2)
    assert not validator_complaints(export_here([store_map(obj)], tmp_path, to="godot").model)


def test_a_vertex_bake_has_no_slot(scene, tmp_path):
    quad = add_quad("Quad")
    quick_bake([quad], target="vertex")
    with pytest.raises(DiraoError, match="needs a texture"):
        export_here([quad], tmp_path, to="gltf")
