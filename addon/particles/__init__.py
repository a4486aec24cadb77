"""Shading particles: the panel, and the spheres in the viewport preview."""

from . import panel, viewport

MODULES = (panel, viewport)


def register() -> None:
    for module in MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(MODULES):
        module.unregister()
