"""Exporting baked models to game engines. `export` loads on first use, so the options need no bpy."""

from typing import Any

from .settings import ExportSettings

__all__ = ["ExportSettings", "export"]


def __getattr__(name: str) -> Any:
    if name != "export":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .exporting import export

    return export
