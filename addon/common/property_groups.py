"""Blender properties and their widgets, derived from a set of options."""

from collections.abc import Collection
from typing import Any, TypeVar

from bpy.types import PropertyGroup, UILayout

from ...bake_scripts.core.common.options import Settings
from .property_types import OptionProperty, property_for

S = TypeVar("S", bound=Settings)


def property_group(settings_class: type[Settings], name: str, **shared: Any) -> Any:
    """A PropertyGroup class, ready to register, with a property named after each option.

    `shared` are further arguments for every property.
    """
    made = {key: each for field in _fields(settings_class) for key, each in field.properties().items()}
    annotations = {key: each.function(**each.keywords, **shared) for key, each in made.items()}
    return type(name, (PropertyGroup,), {"__annotations__": annotations})


def read_settings(group: PropertyGroup, settings_class: type[S]) -> S:
    """Raises SettingsError."""
    return settings_class(**{field.name: field.read(group) for field in _fields(settings_class)})


def draw_settings(
    layout: UILayout,
    group: PropertyGroup,
    settings_class: type[Settings],
    section: str = "",
    inactive: Collection[str] = (),
) -> None:
    """Draw the options whose `group` is `section`, graying out those named in `inactive`."""
    layout.use_property_split = True
    layout.use_property_decorate = False
    column = layout.column()
    for field in _fields(settings_class):
        if field.option.group == section:
            widgets = column.column()
            widgets.active = field.name not in inactive
            field.draw(widgets, group)


def draw_sections(
    layout: UILayout, group: PropertyGroup, settings_class: type[Settings], inactive: Collection[str] = ()
) -> None:
    """Draw the options that have a `group`, in closed sub-panels."""
    for section in sections(settings_class):
        header, body = layout.panel(f"DIRAO_{settings_class.__name__}_{section}", default_closed=True)
        header.label(text=section)
        if body:
            draw_settings(body, group, settings_class, section, inactive)


def sections(settings_class: type[Settings]) -> list[str]:
    """The names of the sub-panels, in the order of their first option."""
    return list(dict.fromkeys(option.group for option in settings_class.options().values() if option.group))


def _fields(settings_class: type[Settings]) -> list[OptionProperty]:
    return [property_for(name, option) for name, option in settings_class.options().items()]
