"""The buttons that put the map into materials, and take it out again."""

import bpy
from bpy.types import Context, Object, Operator

from ...bake_scripts.blender.data.stored_maps import stored_maps
from ...bake_scripts.core.common.wording import counted
from ...bake_scripts.preview.shader_nodes.wiring import add_nodes, has_nodes, remove_nodes
from ..common.registration import registration
from ..common.selection import selected_targets


def _baked(context: Context) -> list[Object]:
    return [obj for obj in selected_targets(context) if stored_maps(obj)]


def _wired(context: Context) -> set[bpy.types.Material]:
    slots = [slot for obj in selected_targets(context) for slot in obj.material_slots]
    return {slot.material for slot in slots if has_nodes(slot.material)}


def follow_bake(context: Context) -> None:
    """A new map may have another space or UV layer than the node groups were made for."""
    add_nodes(
        [obj for obj in _baked(context) if any(has_nodes(slot.material) for slot in obj.material_slots)]
    )


class DIRAO_OT_add_nodes(Operator):
    """Add a node group that shades the selected objects' materials with their maps in EEVEE and Cycles"""

    bl_idname = "directional_ao.add_nodes"
    bl_label = "Add to Materials"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select an object that has been baked")
        return bool(_baked(context))

    def execute(self, context: Context) -> set[str]:
        materials, problems = add_nodes(_baked(context))
        if materials:
            context.scene.directional_ao_preview.enabled = False  # it would cover the result
            space = context.space_data
            if space and space.type == "VIEW_3D" and space.shading.type == "SOLID":
                space.shading.type = "MATERIAL"
            self.report({"INFO"}, f"Added the map to {counted(len(materials), 'material')}")
        for problem in problems:
            self.report({"WARNING"}, problem)
        return {"FINISHED" if materials else "CANCELLED"}


class DIRAO_OT_remove_nodes(Operator):
    """Take the node group out of the selected objects' materials, and restore their links"""

    bl_idname = "directional_ao.remove_nodes"
    bl_label = "Remove from Materials"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("No selected object's material has the node group")
        return bool(_wired(context))

    def execute(self, context: Context) -> set[str]:
        for material in _wired(context):
            remove_nodes(material)
        return {"FINISHED"}


register, unregister = registration(DIRAO_OT_add_nodes, DIRAO_OT_remove_nodes)
