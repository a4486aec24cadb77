from pathlib import Path

import directional_ao
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")

ASSETS = Path(__file__).resolve().parents[2] / "shared" / "assets"


@pytest.fixture
def scene():
    """An empty scene in a freshly reset Blender."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture(scope="session")
def assets():
    if not ASSETS.is_dir():
        pytest.skip("the real models are not beside the repository, in ../shared/assets")
    return ASSETS


@pytest.fixture
def addon(scene):
    """The add-on, enabled on an empty scene."""
    directional_ao.register()
    yield directional_ao.addon
    directional_ao.unregister()
