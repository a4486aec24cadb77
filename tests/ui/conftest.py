import pytest
from support.window import open_window


@pytest.fixture(scope="session")
def blender():
    with open_window() as window:
        yield window


@pytest.fixture
def window(blender):
    """The Blender window, on an empty file. A traceback in a panel or a draw handler fails the test."""
    blender.new_file()
    start = len(blender.log())
    yield blender
    assert "Traceback" not in blender.log()[start:]
