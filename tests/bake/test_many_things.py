"""Many maps share their calls to Cycles, and many placements one object, with the same results."""

import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.bake.plan.batches import in_batches
from directional_ao.bake_scripts.blender.occluders import occluder
from support.baking import bake_all, bake_map
from support.plans import add_duplicate, planned
from support.scenes import add_box, add_quad


def test_each_small_map_of_a_batch_gets_its_own_answer_and_rays(scene):
    floors = [add_quad(f"Floor{index}", location=(index * 30, 0, 0)) for index in range(3)]
    for floor, height in zip(floors[1:], (0.3, 1), strict=True):
        add_quad("Lid", size=2, location=(floor.location.x, 0, height))
    assert [len(each) for each in in_batches(planned(floors, size=32).maps)] == [3]
    report, together = bake_all(floors, size=32)
    for floor, baked, pixels in zip(floors, report.maps, together, strict=True):
        own_report, (own,) = bake_all([floor], size=32)
        (truth,) = bake_all([floor], size=32, quality="final")[1]
        assert np.abs(pixels - truth).mean() < 1.3 * np.abs(own - truth).mean() + 1e-4
        assert np.abs(pixels - truth)[..., 3].max() < 0.03
        assert baked.rays == pytest.approx(own_report.maps[0].rays, rel=0.2)


@pytest.mark.parametrize(("size", "gap", "sizes"), [(256, 2, [4, 1]), (2048, 2, [1] * 5), (32, 1e4, [1] * 5)])
def test_a_batch_is_bounded_by_memory_and_by_precision(scene, size, gap, sizes):
    floors = [add_quad(f"Floor{index}", location=(index * gap, 0, 0)) for index in range(5)]
    assert [len(each) for each in in_batches(planned(floors, size=size).maps)] == sizes


@pytest.mark.parametrize("far", [0, 20_000])
def test_instances_shade_like_the_same_meshes_merged(scene, monkeypatch, far):
    floor, post = add_quad("Floor", size=3, location=(far, 0, 0)), add_box("Post", location=(far, 0, 0.8))
    post.scale = 0.3, 0.5, 0.4
    for offset, turn, mirror in (1, 0.7, 1), (-1.2, 2, -1):
        copy = add_duplicate(post, far + offset)
        copy.rotation_euler, copy.scale.x = (turn, 0, turn), 0.3 * mirror
    bpy.context.view_layer.update()
    merged = bake_map(floor, size=32)
    monkeypatch.setattr(occluder, "MAX_MERGED_COPIES", 0)
    instanced = bake_map(floor, size=32)
    assert merged.ao.min() < 0.85
    assert np.abs(merged.ao - instanced.ao).max() < 0.03
