"""The lighting preview in the viewport."""

from bpy.types import Context

from ..common.registration import registration
from . import materials, panel, properties, viewport


def show(context: Context) -> None:
    """Switch the preview on, and have it show the baked maps."""
    chosen = context.scene.directional_ao_preview
    chosen.enabled, chosen.live = True, False
    materials.follow_bake(context)
    viewport.release()


register, unregister = registration(properties, materials, viewport, panel)
