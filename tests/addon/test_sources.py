"""High-to-low and relief maps, from the panel through to the preview and an export."""

import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.blender.data.arrays import read_pixels
from directional_ao.bake_scripts.blender.data.image_files import read_image
from directional_ao.bake_scripts.blender.data.stored_maps import stored_maps
from directional_ao.bake_scripts.cli.main import main
from PIL import Image
from support.baking import split
from support.pictures import from_above, read_ao, renderer
from support.scenes import UNIT_UVS, add_quad, angle_between, new_image
from support.unity import read_renderers

LEAN = 0.3
TRENCH = np.tile(np.float32([1] * 4 + [0] * 8 + [1] * 4), (16, 1))


def add_pair(low, high):
    low, high = add_quad(low), add_quad(high, 1.5)
    high.rotation_euler.y = LEAN
    return low, high


@pytest.mark.parametrize(
    ("pairing", "names"), [("name", ("Rock_low", "Rock_high")), ("selection", ("Game", "Carving"))]
)
def test_the_buttons_bake_and_export_only_the_low_mesh(addon, scene, tmp_path, pairing, names):
    low, high = add_pair(*names)
    bpy.ops.object.select_all(action="SELECT")
    bpy.context.view_layer.objects.active = low
    scene.directional_ao.size, scene.directional_ao.pairing = (16, 16), pairing
    scene.directional_ao_export.folder = str(tmp_path)
    assert bpy.ops.directional_ao.export() == {"FINISHED"}
    bent = split(read_pixels(stored_maps(low)[0].image)).bent
    assert angle_between(bent, (-np.sin(LEAN), 0, np.cos(LEAN))).max() < 1
    assert not stored_maps(high)
    assert len(read_renderers(next(tmp_path.rglob("*.fbx")))) == 1


def test_the_relief_button_gives_a_map_that_the_preview_tiles(addon, scene):
    ground = add_quad("Ground", uvs=np.array(UNIT_UVS) * 2)
    chosen = scene.directional_ao_relief
    chosen.height_map, chosen.receiver, chosen.depth = new_image(np.dstack([TRENCH] * 4)), ground, 0.5
    assert bpy.ops.directional_ao.relief() == {"FINISHED"}
    ao = read_ao(renderer([ground], from_above(side=32), mode="ao"))
    assert ao[:, [8, 24]].max() < 0.65
    assert ao[:, [1, 17]].min() > 0.95


def test_the_command_exports_a_relief_that_still_tiles(scene, tmp_path):
    add_quad("Ground", uvs=np.array(UNIT_UVS) * 3)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "ground.blend"))
    Image.fromarray(np.uint8(TRENCH * 255)).save(tmp_path / "trench.png")
    heights, model = str(tmp_path / "trench.png"), str(tmp_path / "ground.blend")
    assert main(["relief", heights, "-o", str(tmp_path / "map.png"), "--depth", "0.5"]) == 0
    flags = ["--relief", heights, "--depth", "0.5", "--space", "object"]
    assert main(["export", model, "-o", str(tmp_path / "unity"), *flags]) == 0
    exported = next((tmp_path / "unity").rglob("*_dirao.png"))
    assert read_image(exported) == pytest.approx(read_image(tmp_path / "map.png"), abs=0.005)
    assert "wrapU: 0" in exported.with_suffix(".png.meta").read_text()
