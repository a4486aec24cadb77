"""Shading particles: the panel, and the spheres in the viewport preview."""

from ..common.registration import registration
from . import panel, viewport

register, unregister = registration(panel, viewport)
