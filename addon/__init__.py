"""What the artist sees: panels, operators, properties and the viewport preview."""

from . import (
    bake,
    command,
    composite,
    export,
    jobs,
    notices,
    panels,
    particles,
    presets,
    preview,
    relief,
    saving,
    scene_settings,
    staleness,
)

MODULES = (
    scene_settings,
    command,
    notices,
    staleness,
    jobs,
    bake,
    saving,
    presets,
    panels,
    composite,
    relief,
    preview,
    export,
    particles,
)


def register() -> None:
    for module in MODULES:
        module.register()


def unregister() -> None:
    jobs.stop()  # while its operator still exists
    for module in reversed(MODULES):
        module.unregister()
