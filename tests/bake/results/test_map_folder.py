"""A bake into a folder replaces a file only if it was written for this object of this .blend."""

import shutil

import bpy
import pytest
from directional_ao.bake_scripts.bake.results.map_folder import LEDGER_NAME
from support.plans import add_duplicate, quick_bake
from support.scenes import add_quad


def new_file(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    add_quad("Plane")
    path.parent.mkdir(exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def names(size=16, obj="Plane", folder="//maps", **options):
    return [path.name for path in quick_bake([bpy.data.objects[obj]], folder, size=size, **options).paths]


@pytest.fixture
def maps(tmp_path):
    """The folder of a saved file whose Plane has been baked."""
    new_file(tmp_path / "game/a.blend")
    assert names(8) == ["Plane_dirao.png"]
    bpy.ops.wm.save_mainfile()
    return tmp_path / "game/maps"


def test_edits_a_move_and_a_bake_that_was_never_saved_keep_the_name(maps, tmp_path):
    bpy.data.objects["Plane"].data.vertices[0].co.z = 0.2
    assert names() == ["Plane_dirao.png"]
    moved = shutil.copytree(tmp_path / "game", tmp_path / "checkout")
    bpy.ops.wm.open_mainfile(filepath=str(moved / "a.blend"))
    assert names(24) == ["Plane_dirao.png"]
    new_file(moved / "a.blend")
    assert names(32) == ["Plane_dirao.png"]


@pytest.mark.parametrize("how", ["another file", "save as", "a new namesake", "a duplicate", "retouched"])
def test_anyone_elses_map_stays_and_the_new_name_sticks(maps, how):
    plane = bpy.data.objects["Plane"]
    if how == "another file":
        new_file(maps.with_name("b.blend"))
    elif how == "save as":
        bpy.ops.wm.save_as_mainfile(filepath=str(maps.with_name("b.blend")))
    elif how == "a new namesake":
        plane.name = "Floor"
        add_quad("Plane", location=(9, 0, 0))
    elif how == "a duplicate":
        add_duplicate(plane, 9)
    else:
        (maps / "Plane_dirao.png").write_bytes((maps / "Plane_dirao.png").read_bytes() + b"painted")
    before = (maps / "Plane_dirao.png").read_bytes()
    assert names() == names(24) == ["Plane_2_dirao.png"]
    assert (maps / "Plane_dirao.png").read_bytes() == before


def test_passes_spare_the_artists_file(maps):
    (maps / "Plane_ao.png").write_bytes(b"mine")
    assert "Plane_2_ao.png" in names(keep_passes=True)
    assert (maps / "Plane_ao.png").read_bytes() == b"mine"


def test_a_map_with_no_ledger_is_adopted_only_by_the_object_that_links_it(maps):
    (maps / LEDGER_NAME).unlink()
    assert names() == ["Plane_dirao.png"]
    (maps / LEDGER_NAME).unlink()
    new_file(maps.with_name("a.blend"))
    assert names(24) == ["Plane_2_dirao.png"]


def test_a_script_that_saves_nothing_may_run_again_but_takes_no_other_map(tmp_path):
    found = []
    for size in (8, 8, 16):
        bpy.ops.wm.read_homefile(use_empty=True)
        add_quad("Plane")
        found += names(size, folder=tmp_path)
    assert found == ["Plane_dirao.png", "Plane_dirao.png", "Plane_2_dirao.png"]


def test_saving_packed_maps_spares_other_files(addon, maps):
    before = (maps / "Plane_dirao.png").read_bytes()
    new_file(maps.with_name("b.blend"))
    for size in (16, 24):
        quick_bake([bpy.data.objects["Plane"]], size=size)
        bpy.ops.directional_ao.save_maps(directory=str(maps))
    assert sorted(path.name for path in maps.glob("*.png")) == ["Plane_2_dirao.png", "Plane_dirao.png"]
    assert (maps / "Plane_dirao.png").read_bytes() == before
