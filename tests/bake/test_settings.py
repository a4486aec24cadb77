import pytest
from directional_ao.bake_scripts.bake.settings import BakeSettings
from directional_ao.bake_scripts.core.common.errors import SettingsError
from hypothesis import given
from hypothesis import strategies as st


@given(st.tuples(*[st.integers(4, 16384)] * 2), st.floats(1e-6, 1e6), st.sampled_from(["", "%"]), st.text())
def test_settings_survive_being_written_and_read(size, distance, unit, name):
    settings = BakeSettings(size=size, distance=f"{distance}{unit}", uv=name)
    assert BakeSettings.from_mapping(settings.to_mapping()) == settings
    assert (settings.size, settings.distance.value, settings.uv) == (size, distance, name)


@pytest.mark.parametrize("typed", [2048, "2048", "2K", " 2048 X 2048 ", "2048×2k", [2048, 2048]])
def test_a_size_can_be_typed_as_people_do(typed):
    assert BakeSettings(size=typed).size == (2048, 2048)


@pytest.mark.parametrize(
    "wrong",
    [
        {"size": 16385},
        {"size": -1},
        {"distance": 0},
        {"distance": "nan"},
        {"distance": "1,5"},
        {"ground": "2"},
    ],
)
def test_a_wrong_value_is_refused_by_name(wrong):
    with pytest.raises(SettingsError, match=next(iter(wrong))):
        BakeSettings(**wrong)


def test_a_misspelt_option_gets_a_suggestion():
    with pytest.raises(SettingsError, match='Did you mean "quality"'):
        BakeSettings.from_mapping({"qualty": "draft"})


def test_the_uv_layer_is_offered_before_the_sharing_of_maps():
    options = BakeSettings.options()
    assert [name for name in options if options[name].group == "UVs"] == ["uv", "texture_set"]
