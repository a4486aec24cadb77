"""Directional AO: bent normals and ambient occlusion in one map, baked with Cycles.

The public names load on first use, so `shade_particles` and `dirao --help` never import bpy.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "BakeSettings": ".bake_scripts.bake.settings",
    "DiraoError": ".bake_scripts.core.common.errors",
    "ExportSettings": ".bake_scripts.export.settings",
    "bake": ".bake_scripts.bake.pipeline",
    "check": ".bake_scripts.bake.check",
    "export": ".bake_scripts.export.pipeline",
    "expose_particles": ".bake_scripts.particles.shading.occlusion",
    "relief": ".bake_scripts.relief.height_map_bake",
    "shade_particles": ".bake_scripts.particles.shading.occlusion",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def register() -> None:
    import_module(".addon", __name__).register()


def unregister() -> None:
    import_module(".addon", __name__).unregister()
