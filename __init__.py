"""Directional AO: bent normals and ambient occlusion in one map, baked with Cycles.

The public names load on first use, so `shade_particles` and `dirao --help` never import bpy.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "BakeSettings": ".bake_scripts.settings",
    "DiraoError": ".bake_scripts.errors",
    "ExportSettings": ".bake_scripts.export.settings",
    "bake": ".bake_scripts.baking",
    "check": ".bake_scripts.scene.check",
    "export": ".bake_scripts.export.exporting",
    "expose_particles": ".bake_scripts.particles.shading",
    "relief": ".bake_scripts.relief",
    "shade_particles": ".bake_scripts.particles.shading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def register() -> None:
    import_module(".addon", __name__).register()


def unregister() -> None:
    import_module(".addon", __name__).unregister()
