"""What the artist sees, with one folder for each panel."""

from . import command, particles, preview
from .bake import operators, presets, properties, saving, staleness
from .bake import panel as bake_panel
from .common import jobs, notices
from .common.registration import registration
from .compositing import panel as passes_panel
from .export import panel as export_panel
from .relief import panel as relief_panel

_SHARED = (properties, command, notices, staleness, jobs, operators, saving, presets)
PANELS = (bake_panel, passes_panel, relief_panel, preview, export_panel, particles)
"""They appear in this order."""
register, _unregister = registration(*_SHARED, *PANELS)


def unregister() -> None:
    jobs.stop()  # while its operator still exists
    _unregister()
