"""The Particles panel and its buttons. Its settings are `scene.directional_ao_particles`."""

import math

from bpy.types import Context, Operator, Panel, Scene

from ...bake_scripts.core.common.errors import DiraoError
from ...bake_scripts.core.common.options import option
from ...bake_scripts.particles.blender.objects import owners, shade_objects
from ...bake_scripts.particles.blender.results import clear_results, companion_of, results_data
from ...bake_scripts.particles.settings import ParticleSettings, ShadingSettings
from ..common.property_groups import draw_settings, property_group, read_settings
from ..common.registration import registration
from ..common.sidebar import SidebarPanel
from . import viewport


class PanelParticleSettings(ShadingSettings):
    """A menu and a slider for the two options that take a number or "auto"."""

    resolution: str = option(
        "1024",
        "Resolution",
        "Pixels across the buffer that each light draws into",
        choices={
            "auto": ("Automatic", "Enough to suit the particles' size"),
            **{str(2**power): (f"{2**power} px", "") for power in range(7, 13)},
        },
    )
    radius: float = option(
        0.0,
        "Radius",
        "One radius for every particle. At 0, each has its own, or one that suits their spacing",
        limits=(0, math.inf),
    )


DIRAO_PG_particles = property_group(PanelParticleSettings, "DIRAO_PG_particles")


def particle_settings(scene: Scene) -> ParticleSettings:
    chosen = read_settings(scene.directional_ao_particles, PanelParticleSettings)
    return ParticleSettings.from_mapping({**chosen.to_mapping(), "radius": chosen.radius or "auto"})


class DIRAO_OT_shade_particles(Operator):
    """Darken the selected objects' particles by how much they hide each other"""

    bl_idname = "directional_ao.shade_particles"
    bl_label = "Shade Particles"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select objects that have particles, in Object Mode")
        return context.mode == "OBJECT" and bool(context.selected_objects)

    def execute(self, context: Context) -> set[str]:
        manager = context.window_manager
        manager.progress_begin(0, 1)
        try:
            summary = shade_objects(
                context.selected_objects,
                particle_settings(context.scene),
                lambda done, label: manager.progress_update(done),
            )
        except DiraoError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            manager.progress_end()
        context.scene.directional_ao_preview.enabled = True
        viewport.release()
        self.report({"INFO"}, f'Shaded {summary.particles:,} particles. Materials can read "dirao_color"')
        for warning in summary.warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}


class DIRAO_OT_clear_particles(Operator):
    """Remove the shading from the selected objects' particles"""

    bl_idname = "directional_ao.clear_particles"
    bl_label = "Clear Particle Shading"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select objects whose particles are shaded, in Object Mode")
        shaded = (results_data(obj) or companion_of(obj) for obj in context.selected_objects)
        return context.mode == "OBJECT" and any(shaded)

    def execute(self, context: Context) -> set[str]:
        for obj in owners(context.selected_objects):
            if not obj.library:
                clear_results(obj)
        viewport.release()
        return {"FINISHED"}


class DIRAO_PT_particles(SidebarPanel, Panel):
    bl_label = "Particles"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        row = self.layout.row(align=True)
        row.scale_y = 1.4
        row.operator(DIRAO_OT_shade_particles.bl_idname, icon="POINTCLOUD_DATA")
        row.operator(DIRAO_OT_clear_particles.bl_idname, text="", icon="X")
        draw_settings(self.layout, context.scene.directional_ao_particles, PanelParticleSettings)


register, unregister = registration(
    DIRAO_OT_shade_particles,
    DIRAO_OT_clear_particles,
    DIRAO_PT_particles,
    scene={"directional_ao_particles": DIRAO_PG_particles},
)
