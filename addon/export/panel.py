"""The Export panel."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from bpy.types import Context, Operator, Panel, PropertyGroup

from ...bake_scripts.background.scene_transfer import start_on_scene
from ...bake_scripts.background.worker import Worker
from ...bake_scripts.bake.report import BakeReport
from ...bake_scripts.blender.data.stored_maps import PROPERTY
from ...bake_scripts.core.common.errors import DiraoError
from ...bake_scripts.core.common.options import Settings, option
from ...bake_scripts.core.common.safe_files import safe_name
from ...bake_scripts.core.common.wording import counted
from ...bake_scripts.export import pipeline
from ...bake_scripts.export.engines.unity.exporter import PACKAGE_SUFFIX
from ...bake_scripts.export.settings import ExportSettings
from ..bake.operators import BakeOperator
from ..bake.properties import output_folder
from ..common import jobs
from ..common.notices import Notice, findings
from ..common.property_groups import draw_settings, property_group, read_settings
from ..common.registration import registration
from ..common.selection import selected_targets
from ..common.sidebar import SidebarPanel


class ExportDestination(Settings):
    folder: str = option(
        "", "Folder", "Where the model's folder goes: for Unity, a project or a folder in one", kind="folder"
    )
    package: bool = option(False, "Package", "Write one .unitypackage file into the folder")


class PanelExport(ExportSettings, ExportDestination):
    """Everything that the Export panel shows."""


DIRAO_PG_export = property_group(PanelExport, "DIRAO_PG_export")


def without_effect(chosen: PropertyGroup) -> set[str]:
    return set() if chosen.to == "unity" else {"pipeline", "space", "package"}


def export_settings(chosen: PropertyGroup) -> ExportSettings:
    idle = without_effect(chosen)
    return ExportSettings(
        **{name: getattr(chosen, name) for name in ExportSettings.options() if name not in idle}
    )


class DIRAO_OT_export(BakeOperator, Operator):
    """Write the selected objects, their maps and their materials for the engine. Bakes those with no map"""

    bl_idname = "directional_ao.export"
    bl_label = "Export"

    def start(self, context: Context, worker: Worker) -> None:
        objects, chosen = self.objects(context), context.scene.directional_ao_export
        settings, destination = export_settings(chosen), read_settings(chosen, ExportDestination)
        if not destination.folder:
            raise DiraoError("Choose a folder to export to.")
        settings = replace(settings, name=pipeline.model_name(objects, settings))
        path = Path(destination.folder)
        if destination.package and settings.to == "unity":
            path /= safe_name(settings.name) + PACKAGE_SUFFIX
        path = pipeline.check_export(objects, settings, path)
        self._folder = output_folder(context.scene)
        arguments = {"settings": settings, "path": path, "bake_settings": self.settings(context)}
        arguments["source"] = pipeline.open_file()
        start_on_scene(worker, pipeline.export_for_panel, objects, folder=worker.folder / "maps", **arguments)

    def finish(self, context: Context, result: Any) -> list[Notice]:
        bakes, report = result
        baked = super().finish(context, *bakes) if bakes else []
        if isinstance(report, str):
            self.report({"ERROR"}, report)
            return [Notice("error", report), *baked]
        chosen = context.scene.directional_ao_export
        chosen.overwrite = chosen.outdated_maps = False  # consent is for one export
        return findings(f"Exported {report.model}", report.notes, report.warnings) + baked

    def baked(self, context: Context, report: BakeReport) -> list[Notice]:
        return findings(f"Baked {counted(len(report.maps), 'map')} first", report.notes, report.warnings)


class DIRAO_PT_export(SidebarPanel, Panel):
    bl_label = "Export"

    def draw(self, context: Context) -> None:
        chosen = context.scene.directional_ao_export
        draw_settings(self.layout, chosen, PanelExport, inactive=without_effect(chosen))
        if jobs.running and jobs.running.title == DIRAO_OT_export.bl_label:
            jobs.draw_progress(self.layout)
            return
        row = self.layout.row()
        row.scale_y = 1.5
        bakes = any(PROPERTY not in obj for obj in selected_targets(context))
        row.operator(DIRAO_OT_export.bl_idname, text="Bake and Export" if bakes else "Export", icon="EXPORT")


register, unregister = registration(
    DIRAO_OT_export, DIRAO_PT_export, scene={"directional_ao_export": DIRAO_PG_export}
)
