"""A bake that the artist's mesh cannot take follows its object, and never stands in for later edits."""

import bpy
import numpy as np
import pytest
from directional_ao import DiraoError
from directional_ao.bake_scripts.bake.results.storing import is_stale
from support.exports import export_here
from support.gltf import Glb
from support.plans import add_duplicate, link_from_library, quick_bake, save_and_reopen
from support.scenes import add_material, add_quad


@pytest.fixture
def fence(scene):
    obj = add_quad("Fence")
    obj.modifiers.new("Array", "ARRAY")
    quick_bake([obj])
    return obj


def test_later_edits_are_exported(fence, tmp_path):
    add_material(fence, "Red")
    fence.modifiers[0].relative_offset_displace.x = 5
    fence.data.uv_layers[0].uv[2].vector = 4, 1
    file = Glb(export_here([fence], tmp_path, to="gltf").model)
    (primitive,) = file.primitives("Fence")
    assert (
        np.ptp(file.corners(primitive, "POSITION")[..., 0]),
        file.corners(primitive, "TEXCOORD_0").max(),
    ) == (6, 4)
    assert file.document["materials"][0]["name"] == "Red"


def test_other_faces_are_never_exported_with_the_old_map(fence, tmp_path):
    fence.modifiers[0].count = 3
    with pytest.raises(DiraoError, match="other faces than when it was baked"):
        export_here([fence], tmp_path, outdated_maps=True)


def test_a_duplicate_outlives_the_original_and_the_last_takes_the_mesh_along(fence, tmp_path):
    name = add_duplicate(fence, 9).name
    bpy.data.objects.remove(fence)
    save_and_reopen(tmp_path / "a.blend")
    assert bpy.data.objects.keys() == [name] and not is_stale(bpy.data.objects[name])
    bpy.data.objects.remove(bpy.data.objects[name])
    save_and_reopen(tmp_path / "a.blend")
    assert not bpy.data.texts


def test_an_appended_object_brings_its_bake_and_no_other_object(fence, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=str(tmp_path / "a.blend/Object"), filename="Fence")
    assert bpy.data.objects.keys() == ["Fence"]
    assert not export_here(bpy.data.objects[:], tmp_path, to="gltf").baked


def test_a_deleted_library_object_is_let_go_at_the_next_bake(scene, tmp_path):
    quick_bake([linked := link_from_library(add_quad("Tile"), tmp_path / "library.blend")])
    linked.users_collection[0].objects.unlink(linked)
    quick_bake([add_quad("Other")])
    assert not bpy.data.texts
