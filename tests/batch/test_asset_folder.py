"""What a bake may move or remove in an asset's folder."""

import pytest
from directional_ao.bake_scripts.batch.asset import Asset
from directional_ao.bake_scripts.batch.receipt import THUMBNAIL_FILE
from directional_ao.bake_scripts.batch.settings import AssetSettings
from directional_ao.bake_scripts.batch.workers.asset_folder import sweep, update_asset
from directional_ao.bake_scripts.core.common.safe_files import PARTIAL_PREFIX
from support.library import write_obj

MAP = "Corner_dirao.png"
OURS = [MAP, THUMBNAIL_FILE, "a_dirao.gltf", "a_dirao.bin", "a_dirao_textures/wood.png"]
SIDE_FILES = ["textures/wood.png", "Corner_ao.png", "unity/a/a.fbx"]


@pytest.fixture
def asset(tmp_path):
    return Asset(source=write_obj(tmp_path / "a.obj"), folder=tmp_path / "out/a", settings=AssetSettings())


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def baker(asset, staging):
    for name in OURS + SIDE_FILES:
        write(staging / name, b"baked")
    return {"maps": [{"path": MAP, "passes": {"ao": "Corner_ao.png"}}], "warnings": [], "references": {}}


@pytest.mark.parametrize("name", OURS)
def test_an_unknown_map_model_or_thumbnail_is_set_aside(asset, name):
    write(asset.folder / name, b"unknown")
    assert not update_asset(asset, baker).error
    assert [path.read_bytes() for path in asset.folder.rglob("*.bak")] == [b"unknown"]
    assert (asset.folder / name).read_bytes() == b"baked"


@pytest.mark.parametrize("name", [*SIDE_FILES, f"{MAP}/inside a folder"])
def test_any_other_file_or_a_folder_is_left_alone(asset, name):
    write(asset.folder / name, b"unknown")
    assert "left alone" in update_asset(asset, baker).error
    assert [path.read_bytes() for path in asset.folder.rglob("*") if path.is_file()] == [b"unknown"]


def test_the_sweep_goes_on_past_a_folder(asset):
    partial = asset.folder / "unity" / f"{PARTIAL_PREFIX}1-a.fbx"
    write(partial, b"")
    (asset.folder / f"{PARTIAL_PREFIX}folder").mkdir()
    sweep([asset])
    assert not partial.exists()
