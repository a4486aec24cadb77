"""The lighting preview in the viewport."""

from bpy.types import Context

from . import materials, panels, properties, viewport

MODULES = (properties, materials, viewport, panels)


def show(context: Context) -> None:
    """Switch the preview on, and have it show the baked maps."""
    chosen = context.scene.directional_ao_preview
    chosen.enabled, chosen.live = True, False
    materials.follow_bake(context)
    viewport.release()


def register() -> None:
    for module in MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(MODULES):
        module.unregister()
