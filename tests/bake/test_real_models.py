import numpy as np
import pytest
from directional_ao.bake_scripts.bake.plan.object_choice import choose_objects
from directional_ao.bake_scripts.blender.models.opening import open_model
from directional_ao.bake_scripts.core.uv.raster import coverage, spans
from support.baking import bake_all
from support.plain_scenes import make_plain
from support.plans import planned
from support.reference import Reference

SIZE = 1024


@pytest.mark.parametrize(
    ("path", "triangles", "objects", "new_layers"),
    [
        ("monobloc_chair/plastic_monobloc_chair_01_1k.gltf", 3356, 1, 0),
        ("flight_helmet/FlightHelmet.gltf", 94722, 6, 2),
        ("fox/Fox.glb", 576, 1, 0),
        ("knight/Knight.glb", 6952, 15, 15),
        ("dutch_ship/dutch_ship_medium_1k.gltf", 69162, 3, 2),
        ("tree/scene.gltf", 778, 2, 1),
        ("living_room/living_room.blend", 5088, 2, 2),
        ("cake/cakeBirthday.glb", 1332, 6, 6),
        ("platformer_robot/player.glb", 1911, 1, 1),
    ],
)
def test_real_models_get_maps_free_of_overlap(assets, path, triangles, objects, new_layers):
    open_model(assets / "models" / path)
    result = planned(choose_objects(), size=SIZE)
    receivers = [receiver for each in result.maps for receiver in each.receivers]
    assert (len(receivers), sum(len(each.part.vertices) for each in receivers)) == (objects, triangles)
    assert sum(bool(each.baked.new_uvs) for each in receivers) == new_layers
    for receiver in receivers:
        depth = coverage(spans(receiver.part.uvs * SIZE, SIZE, SIZE), SIZE, SIZE)
        assert np.mean(depth > 1) < 1e-4
        assert np.mean(depth) > 0.35 or not receiver.baked.new_uvs


def test_the_default_map_of_a_helmet_has_no_blotch_or_dark_stitch(assets):
    open_model(assets / "models" / "flight_helmet" / "FlightHelmet.gltf")
    make_plain("LeatherParts_low", "UVMap")
    (pixels,) = bake_all(choose_objects(["LeatherParts_low"]), size=2048, uv="UVMap", format="tga")[1]
    reference = Reference("LeatherParts_low", squares=500, points=150_000)
    assert reference.blotch(pixels) < 1.3  # 64 rays at every texel score 0.4
    assert reference.flaws(pixels)["dark"] < 250  # with buried texels left black it is 1,200
