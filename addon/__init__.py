"""What the artist sees: panels, operators, properties and the viewport preview."""

from . import command, panels, scene_settings

MODULES = (
    scene_settings,
    command,
    panels,
)


def register() -> None:
    for module in MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(MODULES):
        module.unregister()
