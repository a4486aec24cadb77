"""The bake settings that each scene keeps, as `scene.directional_ao`."""

from dataclasses import dataclass
from pathlib import Path

import bpy

from ..bake_scripts.files import require_writable
from ..bake_scripts.options import Settings, option
from ..bake_scripts.settings import BakeSettings
from .properties import property_group, read_settings


@dataclass(frozen=True, kw_only=True)
class Destination(Settings):
    folder: str = option(
        "",
        "Folder",
        "Where the maps are written. If empty, they are packed into the .blend file",
        group="Output",
        kind="folder",
    )


@dataclass(frozen=True, kw_only=True)
class PanelSettings(BakeSettings, Destination):
    """Everything that the Bake panel shows."""


DIRAO_PG_bake = property_group(PanelSettings, "DIRAO_PG_bake")


def bake_settings(scene: bpy.types.Scene) -> BakeSettings:
    return read_settings(scene.directional_ao, BakeSettings)


def output_folder(scene: bpy.types.Scene) -> Path | None:
    """None if the maps are to be packed. Raises DiraoError if it cannot take files."""
    if not (text := read_settings(scene.directional_ao, Destination).folder):
        return None
    folder = Path(text)
    # Without making it, so that a cancelled bake leaves nothing behind.
    require_writable(next((path for path in (folder, *folder.parents) if path.exists()), folder))
    return folder


def register() -> None:
    bpy.utils.register_class(DIRAO_PG_bake)
    bpy.types.Scene.directional_ao = bpy.props.PointerProperty(type=DIRAO_PG_bake)


def unregister() -> None:
    del bpy.types.Scene.directional_ao
    bpy.utils.unregister_class(DIRAO_PG_bake)
