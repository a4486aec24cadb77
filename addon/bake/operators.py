"""The Bake button, and the base of every button that needs a bake."""

import dataclasses
from typing import Any

from bpy.types import Context, Object, Operator

from ...bake_scripts.background.scene_transfer import start_on_scene
from ...bake_scripts.background.worker import Worker
from ...bake_scripts.bake.check import check
from ...bake_scripts.bake.pipeline import bake_maps
from ...bake_scripts.bake.report import BakeReport
from ...bake_scripts.bake.results.map_folder import copied_to
from ...bake_scripts.bake.results.storing import apply_report
from ...bake_scripts.bake.settings import BakeSettings
from ...bake_scripts.core.common.wording import counted
from .. import preview
from ..common.images import load_passes
from ..common.jobs import BackgroundOperator, duration_text
from ..common.notices import Notice, findings
from ..common.registration import registration
from ..common.selection import selected_targets
from .properties import bake_settings, output_folder


class SelectionOperator(BackgroundOperator):
    """Mixin for a background job on the selected objects, with the panel's settings."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not selected_targets(context):
            cls.poll_message_set("Select an object that has faces")
            return False
        return super().poll(context)

    def objects(self, context: Context) -> list[Object]:
        return selected_targets(context)

    def settings(self, context: Context) -> BakeSettings:
        return bake_settings(context.scene)


class BakeOperator(SelectionOperator):
    """Mixin that bakes `objects` with `settings`. Override `baked` to go on from there."""

    def baked(self, context: Context, report: BakeReport) -> list[Notice]:
        """Called once the objects have their maps."""
        preview.show(context)
        headline = f"Baked {counted(len(report.maps), 'map')} in {duration_text(report.seconds)}"
        return findings(f"{headline} on {report.device}", report.notes, report.warnings)

    def start(self, context: Context, worker: Worker) -> None:
        objects, settings = self.objects(context), self.settings(context)
        self._folder = output_folder(context.scene)
        start_on_scene(worker, bake_maps, objects, settings=settings, folder=worker.folder / "maps")

    def finish(self, context: Context, result: Any) -> list[Notice]:
        with copied_to(self._folder, result) as report:
            report = apply_report(report, pack=not self._folder)
        for kind, image in load_passes(report, pack=not self._folder).items():
            setattr(context.scene.directional_ao_composite, kind, image)
        return self.baked(context, report)


class DIRAO_OT_bake(BakeOperator, Operator):
    """Bake bent normals and ambient occlusion for the selected objects, and show them lit"""

    bl_idname = "directional_ao.bake"
    bl_label = "Bake"


class DIRAO_OT_bake_passes(BakeOperator, Operator):
    """Bake, and keep the positive sky, negative sky and AO as images to retouch and composite"""

    bl_idname = "directional_ao.bake_passes"
    bl_label = "Bake Passes"

    def settings(self, context: Context) -> BakeSettings:
        return dataclasses.replace(super().settings(context), target="texture", keep_passes=True)


class DIRAO_OT_check(SelectionOperator, Operator):
    """Say what a bake would do, and what is wrong with the selected objects. Changes nothing"""

    bl_idname = "directional_ao.check"
    bl_label = "Check"
    bl_options: set[str] = set()

    def start(self, context: Context, worker: Worker) -> None:
        start_on_scene(worker, check, self.objects(context), settings=self.settings(context))

    def finish(self, context: Context, result: Any) -> list[Notice]:
        return findings(result.headline, [*result.notes, *map(str, result.maps)], result.warnings)


register, unregister = registration(DIRAO_OT_bake, DIRAO_OT_bake_passes, DIRAO_OT_check)
