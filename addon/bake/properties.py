"""The bake settings that each scene keeps, as `scene.directional_ao`."""

from pathlib import Path

import bpy

from ...bake_scripts.bake.settings import BakeSettings
from ...bake_scripts.core.common.options import Settings, option
from ...bake_scripts.core.common.safe_files import require_writable
from ..common.property_groups import property_group, read_settings
from ..common.registration import registration


class MapFolder(Settings):
    folder: str = option(
        "",
        "Folder",
        "Where the maps are written. If empty, they are packed into the .blend file",
        group="Output",
        kind="folder",
    )


class PanelSettings(BakeSettings, MapFolder):
    """Everything that the Bake panel shows."""


DIRAO_PG_bake = property_group(PanelSettings, "DIRAO_PG_bake")


def bake_settings(scene: bpy.types.Scene) -> BakeSettings:
    return read_settings(scene.directional_ao, BakeSettings)


def output_folder(scene: bpy.types.Scene) -> Path | None:
    """None if the maps are to be packed. Raises DiraoError if it cannot take files."""
    if not (text := read_settings(scene.directional_ao, MapFolder).folder):
        return None
    folder = Path(text)
    # Without making it, so that a cancelled bake leaves nothing behind.
    require_writable(next((path for path in (folder, *folder.parents) if path.exists()), folder))
    return folder


register, unregister = registration(scene={"directional_ao": DIRAO_PG_bake})
