import bpy
import pytest
from directional_ao.addon.bake import presets
from directional_ao.addon.bake.properties import PanelSettings, bake_settings, output_folder
from directional_ao.addon.common.notices import wrap
from directional_ao.addon.common.property_groups import property_group, sections
from directional_ao.addon.common.property_types import DISTANCE_MODES, enum_items, property_for
from directional_ao.bake_scripts.bake.settings import BakeSettings
from directional_ao.bake_scripts.core.common.errors import DiraoError
from directional_ao.bake_scripts.core.common.options import option
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

OPTIONS = BakeSettings.options()
ANY_SETTINGS = st.builds(
    BakeSettings,
    size=st.tuples(st.integers(4, 16384), st.integers(4, 16384)),
    distance=st.sampled_from(["auto", "none", "0.1", "12.5%", "3000"]),
    uv=st.text(st.characters(categories=["L", "N", "P"]), max_size=8),
    **{name: st.sampled_from(list(each.choices)) for name, each in OPTIONS.items() if each.choices},
    **{name: st.booleans() for name, each in OPTIONS.items() if isinstance(each.default, bool)},
)


def test_a_new_scene_has_the_defaults_of_the_command(addon, scene):
    assert bake_settings(scene) == BakeSettings()
    assert output_folder(scene) is None


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(ANY_SETTINGS)
def test_any_settings_come_back_from_the_scene_unchanged(addon, scene, chosen):
    for name, definition in OPTIONS.items():
        property_for(name, definition).write(scene.directional_ao, getattr(chosen, name))
    assert bake_settings(scene) == chosen


def test_the_numbers_that_files_hold_never_change():
    numbers = {item[0]: item[-1] for item in enum_items(OPTIONS["quality"].choices)}
    assert numbers == {"draft": 8165012, "standard": 16242567, "high": 386133, "final": 13982918}


def test_no_two_choices_of_an_option_share_a_number():
    for choices in [DISTANCE_MODES, *(each.choices for each in OPTIONS.values() if each.choices)]:
        assert len({item[-1] for item in enum_items(choices)}) == len(choices)


def test_a_saved_choice_survives_a_release_that_adds_one_before_it(scene, tmp_path):
    def release(*names):
        class Release(BakeSettings):
            flavor: str = option(names[0], "Flavor", "", group="New", choices={n: (n, "") for n in names})

        assert sections(Release)[-1] == "New"
        group = property_group(Release, "DIRAO_PG_release")
        bpy.utils.register_class(group)
        bpy.types.Scene.release = bpy.props.PointerProperty(type=group)
        return group

    def retire(group):
        del bpy.types.Scene.release
        bpy.utils.unregister_class(group)

    old = release("plain", "sweet")
    scene.release.flavor = "sweet"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    retire(old)
    new = release("plain", "sour", "sweet")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    assert bpy.context.scene.release.flavor == "sweet"
    retire(new)


def test_the_size_menu_and_the_custom_size_agree(addon, scene):
    chosen = scene.directional_ao
    chosen.size_menu = "512"
    assert bake_settings(scene).size == (512, 512)
    chosen.size_menu = "custom"
    assert (chosen.size_menu, bake_settings(scene).size) == ("custom", (512, 512))
    chosen.size_menu = "1024"
    chosen.size = (1024, 256)
    assert chosen.size_menu == "custom"


def test_the_occluder_collection_may_be_renamed(addon, scene):
    scene.directional_ao.collection = collection = bpy.data.collections.new("Walls")
    collection.name = "Room"
    assert bake_settings(scene).collection == "Room"


@pytest.mark.parametrize("typed", ["//maps", "maps", "./maps/", ' "//maps" '])
def test_a_relative_folder_needs_a_saved_file(addon, scene, tmp_path, typed):
    scene.directional_ao.folder = typed
    with pytest.raises(DiraoError, match="not saved"):
        output_folder(scene)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert output_folder(scene) == tmp_path.resolve() / "maps"


def test_every_setting_and_button_has_a_tooltip(addon, scene):
    groups = [getattr(scene, name) for name in dir(scene) if name.startswith("directional_ao")]
    properties = [each for group in groups for each in group.bl_rna.properties if each.is_runtime]
    operators = [getattr(bpy.ops.directional_ao, name).get_rna_type() for name in dir(bpy.ops.directional_ao)]
    assert len(properties) > len(PanelSettings.options())
    assert [each.identifier for each in properties + operators if not each.description] == []


@pytest.mark.parametrize("name", presets.BUILT_IN)
def test_a_preset_sets_everything_but_what_belongs_to_the_file(addon, scene, name):
    scene.directional_ao.ground, scene.directional_ao.uv = True, "Lightmap"
    bpy.ops.directional_ao.use_preset(preset=name)
    assert bake_settings(scene) == BakeSettings(uv="Lightmap", **presets.BUILT_IN[name][2])


@given(st.text("aW/ é", max_size=80))
def test_wrapping_loses_no_character(text):
    assert "".join(wrap(text, 60)).replace(" ", "") == text.replace(" ", "")
