"""The Relief panel: a map from a height map, for terrain and tiling materials."""

from pathlib import Path
from typing import Any

from bpy.types import Context, Operator, Panel

from ...bake_scripts.background.worker import Worker
from ...bake_scripts.core.common.options import Settings, option
from ...bake_scripts.relief.height_map_bake import bake_relief, file_name
from ...bake_scripts.relief.settings import ReliefSettings, ReliefShape
from ..bake.properties import output_folder
from ..common.images import UseOnObject, as_file, use_map
from ..common.jobs import BackgroundOperator
from ..common.notices import Notice, findings
from ..common.property_groups import draw_settings, property_group, read_settings
from ..common.registration import registration
from ..common.sidebar import SidebarPanel


class HeightImage(Settings):
    height_map: str = option("", "Height Map", "A gray image in which white is high", kind="image")


class PanelRelief(ReliefShape, UseOnObject, HeightImage):
    """Everything that the Relief panel shows. Quality and format are the Bake panel's."""


DIRAO_PG_relief = property_group(PanelRelief, "DIRAO_PG_relief")


class DIRAO_OT_relief(BackgroundOperator, Operator):
    """Bake the height map's own shadowing to a tangent-space map that tiles"""

    bl_idname = "directional_ao.relief"
    bl_label = "Bake Relief"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not context.scene.directional_ao_relief.height_map:
            cls.poll_message_set("Choose a height map")
            return False
        return super().poll(context)

    def start(self, context: Context, worker: Worker) -> None:
        chosen = context.scene.directional_ao_relief
        shape = read_settings(chosen, ReliefShape).to_mapping()
        rest = {
            name: getattr(context.scene.directional_ao, name)
            for name in ReliefSettings.options().keys() - shape
        }
        settings = ReliefSettings(**shape, **rest)
        self._folder = output_folder(context.scene)
        source = as_file(chosen.height_map, worker.folder / "source")
        output = worker.folder / "maps" / file_name(Path(chosen.height_map.name), settings)
        worker.start(bake_relief, source=source, output=output, settings=settings)

    def finish(self, context: Context, report: Any) -> list[Notice]:
        use_map(context, report.maps[0], context.scene.directional_ao_relief.receiver, self._folder)
        return findings(f'Baked the image "{report.maps[0].name}_dirao"', report.notes, report.warnings)


class DIRAO_PT_relief(SidebarPanel, Panel):
    bl_label = "Relief"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 1

    def draw(self, context: Context) -> None:
        draw_settings(self.layout, context.scene.directional_ao_relief, PanelRelief)
        self.layout.operator(DIRAO_OT_relief.bl_idname, icon="MOD_DISPLACE")


register, unregister = registration(
    DIRAO_OT_relief, DIRAO_PT_relief, scene={"directional_ao_relief": DIRAO_PG_relief}
)
