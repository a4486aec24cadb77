"""Taking things out of the .blend file: packed maps, and the settings as a job file."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Operator
from bpy_extras.io_utils import ExportHelper

from ...bake_scripts.batch.jobs.job_file import JOB_SUFFIX, save_job
from ...bake_scripts.core.common.errors import DiraoError
from ...bake_scripts.core.common.wording import counted
from ..common.images import packed_maps, save_packed
from ..common.property_types import absolute_path
from ..common.registration import registration
from ..common.selection import selected_targets
from .properties import bake_settings


class DIRAO_OT_save_maps(Operator):
    """Write this file's packed maps and passes to a folder, exactly as they were baked"""

    bl_idname = "directional_ao.save_maps"
    bl_label = "Save Maps"

    directory: StringProperty(name="Folder", description="Where the maps go", subtype="DIR_PATH")

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("No map is packed in this file")
        return bool(packed_maps())

    def invoke(self, context: Context, event: Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        try:
            folder = absolute_path(self.directory)
            paths = save_packed(folder)
        except DiraoError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.report({"INFO"}, f'Saved {counted(len(paths), "map")} in "{folder}"')
        return {"FINISHED"}


class DIRAO_OT_save_job(Operator, ExportHelper):
    """Save the settings as a job file, with which "dirao bake" bakes this file or a whole library"""

    bl_idname = "directional_ao.save_job"
    bl_label = "Save Job File"
    filename_ext = JOB_SUFFIX

    filter_glob: StringProperty(default=f"*{JOB_SUFFIX}", options={"HIDDEN"})
    selected_only: BoolProperty(
        name="Selected Objects Only",
        description="Name the selected objects in the job. Otherwise it bakes all that a render shows",
    )

    def execute(self, context: Context) -> set[str]:
        inputs = [Path(bpy.data.filepath)] if bpy.data.filepath else []
        objects = [obj.name for obj in selected_targets(context)] if self.selected_only else []
        try:
            path = absolute_path(self.filepath)
            save_job(path, bake_settings(context.scene), inputs, objects)
        except DiraoError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if inputs:
            self.report({"INFO"}, f'Saved. Run it with: dirao bake "{path}"')
        else:
            self.report({"WARNING"}, 'Saved, but this .blend file is not. List the models under "inputs"')
        return {"FINISHED"}


register, unregister = registration(DIRAO_OT_save_maps, DIRAO_OT_save_job)
