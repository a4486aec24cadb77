"""`dirao preview`, as users call it."""

import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.cli.main import main
from PIL import Image
from support.library import QUICK, bake, write_obj

SMALL = ("--picture-size", "32", "--view-rotation", "90")


@pytest.fixture
def corner(tmp_path):
    return write_obj(tmp_path / "corner.obj")


def preview(model, *arguments):
    picture = model.with_name("out") / "picture.png"
    assert main(["preview", str(model), "-o", str(picture), *SMALL, *map(str, arguments)]) == 0
    return np.asarray(Image.open(picture), float)


def assert_shows_the_crease(ao):
    """Two unit squares at a right angle block a fifth of each other's sky."""
    grey = ao[np.ptp(ao[..., :3], axis=-1) == 0, 0] / 255
    assert len(grey) > 200
    assert grey.mean() == pytest.approx(0.79, abs=0.04)


def test_the_default_is_a_labelled_sheet_and_nothing_else_is_written(corner):
    sheet = preview(corner, *QUICK)
    cells = [cell for row in np.vsplit(sheet, 3) for cell in np.hsplit(row, 5)]
    assert all(cell[32:, :, 0].max() > 150 for cell in cells)
    assert len({cell[:32].tobytes() for cell in cells}) == 15
    assert {path.name for path in corner.parent.rglob("*")} == {"corner.obj", "out", "picture.png"}


@pytest.mark.parametrize("arguments", [QUICK, ("--live",)])
def test_it_bakes_first_unless_it_is_live(corner, arguments):
    assert_shows_the_crease(preview(corner, "--mode", "ao", *arguments))
    assert any("dirao" in image.name for image in bpy.data.images) == (arguments == QUICK)


@pytest.mark.parametrize("uvs", [True, False])
def test_it_shows_the_maps_that_a_bake_wrote(tmp_path, uvs):
    model = write_obj(tmp_path / "corner.obj", uvs=uvs)
    bake(model, "-o", tmp_path / "maps")
    assert_shows_the_crease(preview(model, "--mode", "ao", "--maps", tmp_path / "maps"))
    write_obj(model, wall=2, uvs=uvs)
    assert main(["preview", str(model), "-o", str(tmp_path / "a.png"), "--maps", str(tmp_path / "maps")]) == 1


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-o", "a.jpg"], 2, "ends in .png"),
        (["--sky-color", "blue"], 2, "six hex digits"),
        (["--maps", ".", "--live"], 2, "neither --live"),
        (["--maps", "."], 1, 'no bake of "corner.obj"'),
        (["--hdri", "gone.exr"], 1, "no such file"),
        (["--height-map", "corner.obj"], 1, "not an image"),
        (["--sun", "Sun"], 1, 'no sun lamp "Sun"'),
    ],
)
def test_bad_input_gets_one_line(corner, arguments, status, message, capsys, monkeypatch):
    monkeypatch.chdir(corner.parent)
    assert main(["preview", str(corner), "-o", "a.png", *arguments]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert list(corner.parent.iterdir()) == [corner]
