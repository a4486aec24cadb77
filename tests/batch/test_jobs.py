"""Job files, inputs and folders: all that is decided before Blender starts."""

from pathlib import Path

import pytest
from directional_ao.bake_scripts.bake.settings import BakeSettings
from directional_ao.bake_scripts.batch.jobs.asset_list import job_sources, plan_assets
from directional_ao.bake_scripts.batch.jobs.folders import assign_folders
from directional_ao.bake_scripts.batch.jobs.inputs import find_models, matches
from directional_ao.bake_scripts.batch.jobs.job_file import load_job, save_job
from directional_ao.bake_scripts.batch.receipt import Receipt
from directional_ao.bake_scripts.batch.settings import BatchSettings
from directional_ao.bake_scripts.core.common.errors import DiraoError, SettingsError
from hypothesis import given
from hypothesis import strategies as st

JOB = """# 夜のベイク
inputs = ["props", 'герои\\**\\*.fbx']
exclude = "*_old.*"
output = "baked maps"

[defaults]
size = "1k"
flip-green = true

[[override]]
match = "герои"
size = 4096
objects = ["Body"]

[[override]]
match = ["queen.fbx"]
quality = "Final"
"""
FILES = [
    "props/crate [v2].GLB",
    "props/crate_old.glb",
    "props/notes.txt",
    "props/._crate.glb",
    "props/a.blend1",
]
FILES += ["герои/king.fbx", "герои/a b/Queen.FBX", "герои/skip.obj"]


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [folder / name for name in names]


def plan(path, **flags):
    job = load_job(path)
    job.output.mkdir(exist_ok=True)
    assets = plan_assets(job_sources(job), job.output, job, flags, BatchSettings(), is_batch=True)
    return {asset.folder.name: asset for asset in assets}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_overrides_go_over_defaults_however_the_file_was_saved(encoding, newline, tmp_path):
    touch(tmp_path, *FILES)
    (tmp_path / "job.toml").write_text(JOB, encoding, newline=newline)
    assets = plan(tmp_path / "job.toml")
    assert {name: (a.settings.size.width, a.settings.quality, a.objects) for name, a in assets.items()} == {
        "crate [v2]": (1024, "standard", ()),
        "king": (4096, "standard", ("Body",)),
        "Queen": (4096, "final", ("Body",)),
    }
    assert all(asset.settings.flip_green and asset.settings.time_limit == 3600 for asset in assets.values())
    assert {asset.settings.size.width for asset in plan(tmp_path / "job.toml", size="64").values()} == {64}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("flip-green", "flip-gren", 'Did you mean "flip-green"'),
        ("inputs", "input", 'Did you mean "inputs"'),
        ("[[override]]", "[[overrides]]", 'Did you mean "override"'),
        ("[defaults]", "", "belongs under"),
        ("flip-green = true", 'output = "x"', "belongs at the top"),
        ("flip-green", "trust-scripts", "only be given on the command line"),
        ('"1k"', "99999", "16384"),
        ('"Final"', "Final", "not valid TOML.*line 17"),
        ('"props"', r'"props\tree.fbx"', "forward slashes"),
        ('"props"', r'"C:\models"', "forward slashes"),
        ("queen.fbx", "quen.fbx", 'matches none.*Did you mean "Queen.FBX"'),
        ('match = "герои"', "", "needs a pattern"),
        ('["Body"]', "3", "takes a name"),
        ("# 夜のベイク", "version = 2", "Update"),
    ],
)
def test_a_mistake_is_named(old, new, message, tmp_path):
    touch(tmp_path, *FILES)
    (tmp_path / "job.toml").write_text(JOB.replace(old, new), "utf-8")
    with pytest.raises(SettingsError, match=message):
        plan(tmp_path / "job.toml")


@given(name=st.text(st.characters(codec="utf-8"), min_size=1))
def test_a_saved_job_reads_back(name, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "jobs" / "job.toml"
    settings = BakeSettings(uv=name, size="64x32", distance="25%", ground=True)
    save_job(path, settings, [path.parents[1] / "a [1].blend"], [name])
    job = load_job(path)
    assert job.inputs == ["../a [1].blend"]
    assert job.defaults.pop("objects") == [name]
    assert BakeSettings.from_mapping(job.defaults) == settings


def test_each_model_is_found_once_and_outputs_are_not(tmp_path):
    model, _ = touch(tmp_path, "a/chair.glb", "out/chair/chair_dirao.glb")
    Receipt("../../a/chair.glb", outputs={"chair_dirao.glb": ""}).write(tmp_path / "out/chair")
    assert find_models(["**/*.glb"], tmp_path) == [model]
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert find_models([".", "a/../a/chair.glb"], tmp_path) == [model]
    with pytest.raises(DiraoError, match="no model in"):
        find_models(["*.fbx"], tmp_path)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("chair.glb", True),
        ("air.glb", False),
        ("*.GLB", True),
        ("a/b", True),
        ("./a/", True),
        ("a/**/*.glb", True),
        ("lib", False),
    ],
)
def test_what_a_pattern_matches(pattern, expected):
    assert matches(Path("/lib/a/b/chair.glb"), [pattern], Path("/lib")) == expected


def test_namesakes_get_telling_folders_and_keep_them(tmp_path):
    sources = touch(tmp_path, "a/scene.gltf", "b/scene.gltf", "c/chair.fbx", "c/chair.glb", "c/lamp.obj")
    (out := tmp_path / "out").mkdir()
    folders = assign_folders(sources, out)
    assert [folder.name for folder in folders.values()] == [
        "a_scene",
        "b_scene",
        "chair_fbx",
        "chair_glb",
        "lamp",
    ]

    Receipt("../../c/lamp.obj").write(out / "lamp")
    (newcomer,) = touch(tmp_path, "a/Lamp.obj")
    assert assign_folders([newcomer], out)[newcomer].name == "a_Lamp"
    assert assign_folders([newcomer, *sources], out)[sources[-1]].name == "lamp"


@given(st.sets(st.tuples(st.sampled_from(["a", "A", "a_2"]), st.text("aA_2.:\\ é", max_size=3)), min_size=1))
def test_no_two_assets_share_a_folder_or_leave_the_output(tmp_path_factory, names):
    (out := tmp_path_factory.getbasetemp() / "empty").mkdir(exist_ok=True)
    folders = assign_folders([Path("/", parent, f"{stem}.obj") for parent, stem in names], out).values()
    assert len({folder.name.casefold() for folder in folders}) == len(names)
    assert all(folder.resolve().parent == out.resolve() for folder in folders)
