"""A map from images of the two skies. `composite` loads on first use, so the settings need no bpy."""

from typing import Any


def __getattr__(name: str) -> Any:
    if name != "composite":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .sky_images import composite

    return composite
