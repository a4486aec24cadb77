import directional_ao
import pytest


@pytest.fixture
def addon(scene):
    """The add-on, enabled on an empty scene."""
    directional_ao.register()
    yield directional_ao.addon
    directional_ao.unregister()
