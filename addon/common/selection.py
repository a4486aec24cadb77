"""Which objects the buttons work on."""

from bpy.types import Context, Object

from ...bake_scripts.bake.plan.object_choice import cutters
from ...bake_scripts.blender.scene.object_names import stand_ins
from ...bake_scripts.blender.scene.snapshot import may_have_faces


def selected_targets(context: Context) -> list[Object]:
    """The selected objects that have faces. An empty or a rig stands for its children."""
    chosen = {*context.selected_objects, *(context.objects_in_mode if context.mode != "OBJECT" else ())}
    targets = {obj for obj in chosen if may_have_faces(obj)}
    if groups := chosen - targets:
        targets.update(
            obj
            for obj in context.view_layer.objects
            if _descends_from(obj, groups) and may_have_faces(obj) and not obj.hide_render
        )
    # Select All takes colliders, cages and cutters too; they are baked only when nothing else is selected.
    skipped = stand_ins([obj.name for obj in targets])
    if len(targets) > 1:
        skipped |= {obj.name for obj in cutters()}
    active = (
        context.view_layer.objects.active if context.scene.directional_ao.pairing == "selection" else None
    )
    return sorted(
        [obj for obj in targets if obj.name not in skipped] or targets,
        key=lambda obj: (obj != active, obj.name_full),  # Selected to Active bakes onto the first
    )


def _descends_from(obj: Object, ancestors: set[Object]) -> bool:
    while obj := obj.parent:
        if obj in ancestors:
            return True
    return False
