"""What a background Blender must be told, because a saved file does not hold it."""

import sys
from fnmatch import fnmatch
from typing import Any

DEVICE_OPTIONS = ("compute_device_type", "peer_memory", "metalrt", "use_hiprt", "use_oneapirt")


def read_devices() -> dict[str, Any] | None:
    """Cycles' GPU preferences as plain values; None if it has no GPU chosen."""
    import bpy

    addon = bpy.context.preferences.addons.get("cycles")
    if not addon or addon.preferences.compute_device_type == "NONE":
        return None
    cycles = addon.preferences
    return {
        "options": {name: getattr(cycles, name) for name in DEVICE_OPTIONS if hasattr(cycles, name)},
        "used": [device.id for device in cycles.devices if device.use],
    }


def apply_devices(devices: dict[str, Any]) -> None:
    import bpy

    cycles = bpy.context.preferences.addons["cycles"].preferences
    for name, value in devices["options"].items():
        setattr(cycles, name, value)
    for device in cycles.get_devices_for_type(cycles.compute_device_type):
        device.use = device.id in devices["used"]


def scripts_are_trusted() -> bool:
    """Whether the preferences or the command line let the open file's scripts and drivers run."""
    import bpy

    if bpy.app.autoexec_fail or {"-Y", "--disable-autoexec"} & set(sys.argv):
        return False
    preferences = bpy.context.preferences
    excluded = any(
        fnmatch(bpy.data.filepath, entry.path) if entry.use_glob else bpy.data.filepath.startswith(entry.path)
        for entry in preferences.autoexec_paths
        if entry.path
    )
    asked = bool({"-y", "--enable-autoexec"} & set(sys.argv))
    return asked or (preferences.filepaths.use_scripts_auto_execute and not excluded)
