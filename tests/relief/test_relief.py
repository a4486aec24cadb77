import directional_ao
import numpy as np
import pytest
from directional_ao.bake_scripts.blender.data.image_files import read_image
from directional_ao.bake_scripts.blender.data.stored_maps import stored_maps
from directional_ao.bake_scripts.cli.main import main
from directional_ao.bake_scripts.core.geometry.height_field import HeightField
from directional_ao.bake_scripts.core.images.formats import write_image
from directional_ao.bake_scripts.core.maps.record import read_record
from directional_ao.bake_scripts.relief.settings import ReliefSettings
from PIL import Image
from support.baking import split
from support.grooves import clear_of_creases, groove_answer, groove_heights
from support.scenes import UP, add_quad, angle_between


def save_heights(path, heights):
    write_image(path, np.float32(np.dstack([heights] * 3 + [np.ones_like(heights)])))
    return path


def bake(source, **options):
    output = source.with_name("baked.exr")
    report = directional_ao.relief(source, output, ReliefSettings(**options))
    return split(read_image(output)), report


def hills(size):
    y, x = np.indices((size, size)) * 2 * np.pi / size
    return 0.5 + 0.25 * np.sin(2 * x + 1) + 0.25 * np.sin(x + 3 * y)


@pytest.mark.parametrize("along_y", [False, True])
def test_grooves_as_a_height_map_give_their_known_answer(scene, tmp_path, along_y):
    x = (np.arange(128) + 0.5) / 128
    heights = np.tile(1 + groove_heights(x, 0.5, 1), (16, 1))
    source = save_heights(tmp_path / "grooves.exr", heights.T if along_y else heights)
    baked, _ = bake(source, depth=0.25 * (8 if along_y else 1), quality="final")
    ao, bent = (baked.ao.T, baked.bent.swapaxes(0, 1)[..., [1, 0, 2]]) if along_y else baked
    expected_ao, moment = groove_answer(x, 0.5, 0.25)
    clear = clear_of_creases(x, 0.5, 2 / 128)  # a height map rounds them off
    assert np.abs(ao - expected_ao)[:, clear].max() < 0.02
    assert angle_between(bent, moment)[:, clear].max() < 3


def test_the_map_has_no_seam_when_tiled(scene, tmp_path):
    baked, report = bake(save_heights(tmp_path / "hills.exr", hills(96)), depth=0.2)
    shifted, _ = bake(save_heights(tmp_path / "shifted.exr", np.roll(hills(96), 48, (0, 1))), depth=0.2)
    error = np.abs(baked.ao - np.roll(shifted.ao, 48, (0, 1)))
    assert not report.notes
    assert baked.ao.min() < 0.7
    assert max(error[[0, -1]].mean(), error[:, [0, -1]].mean()) < 1.5 * error.mean() < 0.025
    for axis in (0, 1):
        steps = angle_between(baked.bent, np.roll(baked.bent, 1, axis)).mean(axis=1 - axis)
        assert steps[0] <= 1.05 * steps[1:].max()


def test_terrain_whose_edges_do_not_meet_gets_no_cliff(scene, tmp_path):
    source = save_heights(tmp_path / "slope.exr", np.tile(np.linspace(0, 1, 32), (32, 1)))
    baked, report = bake(source, depth=0.1)
    assert "does not tile" in report.notes[0]
    assert baked.ao.min() > 0.95
    assert angle_between(baked.bent, UP).max() < 8
    assert bake(source, depth=0.1, edges="tile")[0].ao.min() < 0.8


def test_every_way_of_saving_heights_gives_the_same_map(scene, tmp_path):
    heights = hills(32)
    reference = bake(save_heights(tmp_path / "float.exr", heights), depth=0.1)[0]
    eight = Image.fromarray(np.uint8(np.rint(heights[::-1] * 255)))
    black = Image.new("L", eight.size)
    images = {
        "grey 8.PNG": eight,
        "rgb.tga": eight.convert("RGB"),
        "red.png": Image.merge("RGB", (eight, black, black)),
        "高さ.png": Image.fromarray(np.uint16(np.rint(heights[::-1] * 65535))),
        "metres.tif": Image.fromarray(np.float32(heights[::-1] * 900 - 20)),
    }
    for name, image in images.items():
        image.save(tmp_path / name)
        baked = bake(tmp_path / name, depth=0.1)[0]
        assert np.abs(baked.ao - reference.ao).mean() < 0.003, name
        assert angle_between(baked.bent, reference.bent).mean() < 0.7, name


def test_a_mesh_coarser_than_the_image_follows_its_heights():
    heights = HeightField(np.float32(hills(90)), tiles=True, most_cells=40)
    y, x = np.indices((90, 90)).reshape(2, -1)
    probes = heights.probes(x, y, heights.normals(of_mesh=True).reshape(3, -1).T, np.eye(2, 3))
    assert heights.grid.shape == (41, 41)
    assert probes.positions[:, 2] == pytest.approx(hills(90).ravel(), abs=0.025)
    assert heights.grid[0] == pytest.approx(heights.grid[-1], abs=1e-6)


def test_bad_height_maps_are_named(scene, tmp_path, capsys):
    Image.new("RGB", (8, 8), (128, 128, 255)).save(tmp_path / "normal.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "normal.png").read_bytes()[:40])
    save_heights(tmp_path / "holes.exr", np.where(np.eye(8), np.nan, 0))
    causes = {"normal.png": "in color", "cut.png": "damaged", "holes.exr": "NaN", "out.png": "itself"}
    for name, cause in causes.items():
        assert main(["relief", str(tmp_path / name), "-o", str(tmp_path / "out.png")]) == 1
        assert cause in capsys.readouterr().err
    assert not (tmp_path / "out.png").exists()


def test_the_command_records_a_tangent_map_and_python_stores_it_on_objects(scene, tmp_path):
    source = save_heights(tmp_path / "hills.exr", hills(16))
    assert main(["relief", str(source), "-o", str(tmp_path / "map.png"), "--flip-green"]) == 0
    record = read_record(tmp_path / "map.png")
    assert (record.encoding.space, record.encoding.flip_green, record.repeats) == ("tangent", True, True)
    ground = add_quad("Ground")
    directional_ao.relief(source, objects=[ground])
    (stored,) = stored_maps(ground)
    assert (stored.record.uv_layer, bool(stored.image.packed_files)) == ("UVMap", True)
