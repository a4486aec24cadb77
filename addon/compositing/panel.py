"""The Passes panel: a map from images of the two skies, ours or baked by hand."""

import dataclasses
from pathlib import Path
from typing import Any

from bpy.types import Context, Operator, Panel

from ...bake_scripts.background.worker import Worker
from ...bake_scripts.bake.report import BakedMap
from ...bake_scripts.compositing.settings import CompositeSettings
from ...bake_scripts.compositing.sky_images import composite
from ...bake_scripts.core.common.options import Settings, option
from ...bake_scripts.core.common.safe_files import safe_name
from ...bake_scripts.core.images.formats import FILE_FORMATS
from ..bake.properties import output_folder
from ..common.images import UseOnObject, as_file, use_map
from ..common.jobs import BackgroundOperator
from ..common.notices import Notice
from ..common.property_groups import draw_sections, draw_settings, property_group, read_settings
from ..common.registration import registration
from ..common.sidebar import SidebarPanel


class SkyImages(Settings):
    positive: str = option("", "Positive", "The bake under the positive sky", kind="image")
    negative: str = option("", "Negative", "The bake under the negative sky", kind="image")
    ao: str = option("", "AO", "The ambient occlusion. Only clamped skies need it", kind="image")


class PassesSettings(CompositeSettings, UseOnObject, SkyImages):
    """Everything that the Passes panel shows."""


DIRAO_PG_composite = property_group(PassesSettings, "DIRAO_PG_composite")


class DIRAO_OT_composite(BackgroundOperator, Operator):
    """Build a map from the positive sky, negative sky and AO images"""

    bl_idname = "directional_ao.composite"
    bl_label = "Composite"

    @classmethod
    def poll(cls, context: Context) -> bool:
        chosen = context.scene.directional_ao_composite
        if not (chosen.positive and chosen.negative):
            cls.poll_message_set("Choose the positive and the negative image")
            return False
        return super().poll(context)

    def start(self, context: Context, worker: Worker) -> None:
        chosen = context.scene.directional_ao_composite
        file_format = context.scene.directional_ao.format
        settings = read_settings(chosen, CompositeSettings)
        if file_format == "png16":
            settings = dataclasses.replace(settings, sixteen_bit=True)
        self._folder = output_folder(context.scene)
        self._name = f"{safe_name(Path(chosen.positive.name).stem.removesuffix('_positive'))}_composite"
        self._path = worker.folder / f"{self._name}_dirao{FILE_FORMATS[file_format].suffix}"
        images = {name: getattr(chosen, name) for name in SkyImages.options()}
        files = {name: image and as_file(image, worker.folder / name) for name, image in images.items()}
        worker.start(composite, **files, output=self._path, settings=settings)

    def finish(self, context: Context, result: Any) -> list[Notice]:
        receiver = context.scene.directional_ao_composite.receiver
        baked = BakedMap(self._name, result, (), self._path)
        use_map(context, baked, receiver, self._folder)
        return [Notice("done", f'Composited the image "{self._path.stem}"')]


class DIRAO_PT_passes(SidebarPanel, Panel):
    bl_label = "Passes"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 1

    def draw(self, context: Context) -> None:
        chosen = context.scene.directional_ao_composite
        self.layout.operator("directional_ao.bake_passes", icon="RENDERLAYERS")
        draw_settings(self.layout, chosen, PassesSettings)
        self.layout.operator(DIRAO_OT_composite.bl_idname, icon="NODE_COMPOSITING")
        draw_sections(self.layout, chosen, PassesSettings)


register, unregister = registration(
    DIRAO_OT_composite, DIRAO_PT_passes, scene={"directional_ao_composite": DIRAO_PG_composite}
)
