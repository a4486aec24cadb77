"""Choosing what Cycles traces on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bpy

from ...core.common.errors import DiraoError


class Device(NamedTuple):
    kind: str
    """CPU or GPU, as a scene's Cycles settings name them."""
    name: str


CPU = Device("CPU", "CPU")


@contextmanager
def chosen_device(choice: str) -> Iterator[Device]:
    """Set Cycles up for a `device` option, and put the preferences back afterwards."""
    preferences = bpy.context.preferences
    if "cycles" not in preferences.addons:
        raise DiraoError("Cycles is switched off. Enable it in Preferences > Add-ons.")
    cycles = preferences.addons["cycles"].preferences
    backend = cycles.compute_device_type if choice == "auto" else choice.upper()
    if backend in ("NONE", "CPU"):
        yield CPU
        return

    before = cycles.compute_device_type, preferences.is_dirty
    supported = backend in (entry[0] for entry in cycles.get_device_types(bpy.context))
    gpus = [gpu for gpu in cycles.get_devices_for_type(backend) if gpu.type == backend] if supported else []
    if not gpus and choice != "auto":
        raise DiraoError(f"Cycles finds no {choice} device on this machine. Leave out --device.")
    borrowed = gpus if choice != "auto" and not any(gpu.use for gpu in gpus) else []
    try:
        cycles.compute_device_type = backend
        for gpu in borrowed:
            gpu.use = True
        names = ", ".join(gpu.name for gpu in gpus if gpu.use)
        yield Device("GPU", f"{names} ({backend})") if names else CPU
    finally:
        for gpu in borrowed:
            gpu.use = False
        cycles.compute_device_type, preferences.is_dirty = before
