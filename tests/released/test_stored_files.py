"""What users stored with a released version opens whole. `write_files.py` made the files."""

import json
import runpy
import shutil
from pathlib import Path

import bpy
import directional_ao
import numpy as np
import pytest
from directional_ao import BakeSettings, ExportSettings
from directional_ao.addon.bake.properties import bake_settings
from directional_ao.bake_scripts.bake.results.storing import is_stale
from directional_ao.bake_scripts.batch.baked_model import open_baked
from directional_ao.bake_scripts.blender.data.arrays import read, read_pixels
from directional_ao.bake_scripts.blender.data.baked_meshes import UVS, kept_values
from directional_ao.bake_scripts.blender.data.image_files import file_of, read_image
from directional_ao.bake_scripts.blender.data.stored_maps import stored_maps
from directional_ao.bake_scripts.compositing import composite
from directional_ao.bake_scripts.core.maps.encoding import Encoding
from directional_ao.bake_scripts.core.maps.record import read_record
from support.gltf import Glb
from support.processes import dirao
from support.unity import assets_by_guid

HERE = Path(__file__).parent
PANELS = runpy.run_path(HERE / "write_files.py")["PANELS"]


@pytest.fixture(params=["format_1.zip"])
def stored(request, tmp_path):
    shutil.unpack_archive(HERE / request.param, tmp_path)
    return tmp_path


@pytest.fixture
def yard(stored):
    bpy.ops.wm.open_mainfile(filepath=str(stored / "yard.blend"))
    directional_ao.register()
    yield bpy.data.objects
    directional_ao.unregister()


def test_every_kind_of_map_is_found_and_is_current(yard):
    names = ("Post", "Arrayed", "Linked", "Colored")
    (packed,), (copied,), (linked,), (colors,) = (stored_maps(yard[name]) for name in names)
    assert not any(is_stale(yard[name]) for name in names)
    assert packed.image.packed_file and packed.record.encoding.space == "tangent"
    assert copied.record.uv_layer in kept_values(copied.baked_mesh, UVS)
    assert not linked.image.packed_file and linked.record.distance == 5
    attribute = yard["Colored"].data.color_attributes[colors.record.attribute]
    for values in (
        *(read_pixels(each.image) for each in (packed, copied, linked)),
        read(attribute.data, "color", 4),
    ):
        # Each is a cube just over a floor: open on top, and nearly closed underneath.
        assert values[..., 3].max() > 0.95 and values[..., 3].min() < 0.1


def test_every_panel_keeps_its_settings(yard):
    for group, values in PANELS.items():
        found = {name: getattr(getattr(bpy.context.scene, group), name) for name in values}
        assert found | {"size": tuple(found.get("size", ()))} == {"size": ()} | values
    assert str(bake_settings(bpy.context.scene).distance) == "40.0%"


def test_a_new_bake_takes_the_place_of_the_stored_one(yard):
    before = len(bpy.data.images), len(yard) - 1  # the hidden copy of Arrayed is no longer needed
    directional_ao.bake([yard["Post"], yard["Arrayed"]], BakeSettings(size=32, quality="draft"))
    assert (len(bpy.data.images), len(yard)) == before


def test_a_map_on_a_hidden_copy_is_exported_without_the_copy(yard, stored):
    report = directional_ao.export([yard["Arrayed"]], ExportSettings(to="gltf"), stored / "out")
    assert ([node["name"] for node in Glb(report.model).document["nodes"]], report.baked) == (
        ["Arrayed"],
        False,
    )


def test_a_linked_map_is_baked_again_under_its_name(yard):
    path = file_of(stored_maps(yard["Linked"])[0].image).resolve()
    assert directional_ao.bake(
        [yard["Linked"]], BakeSettings(size=16, format=path.suffix[1:]), path.parent
    ).paths == [path]


def test_an_export_updates_the_stored_one_and_keeps_its_guids(yard, stored):
    before = assets_by_guid(stored / "Game")
    directional_ao.bake([yard["Post"]], BakeSettings(size=64, quality="draft"))
    for engine, folder in (("unity", "Game"), ("godot", "godot")):
        report = directional_ao.export([yard["Post"]], ExportSettings(to=engine), stored / folder)
        (picture,) = (path for path in report.files if path.suffix == ".png")
        assert not report.warnings and read_image(picture).shape == (64, 64, 4)
    assert len(before) > 5 and assets_by_guid(stored / "Game") == before


def test_a_job_file_runs_and_knows_its_earlier_output_for_its_own(stored):
    names = sorted(path.name for path in (stored / "baked/post").iterdir())
    (asset,) = json.loads(dirao("bake", "job.toml", "--force", "--size", "64", "--json", cwd=stored).stdout)[
        "assets"
    ]
    assert (asset["status"], asset["warnings"]) == ("baked", [])
    assert sorted(path.name for path in (stored / "baked/post").iterdir()) == names
    assert read_record(stored / "baked/post/Post_dirao.tga").encoding.flip_green


def test_a_jobs_output_opens_with_its_model_and_its_passes_composite(stored):
    open_baked(stored / "post.glb", stored / "baked", trust_scripts=False)
    (found,) = stored_maps(bpy.data.objects["Post"])
    assert (tuple(found.image.size), found.record.encoding) == ((32, 16), Encoding("object", "unity", True))
    passes = (stored / f"baked/post/Post_{kind}.png" for kind in ("positive", "negative", "ao"))
    composite(*passes, stored / "again.png")
    assert np.abs(read_image(stored / "again.png") - read_pixels(found.image)).max() < 0.01
