"""The sky's light as nine spherical harmonics, in the form that `dirao_sh9` takes."""

from functools import lru_cache
from pathlib import Path

import bpy
import numpy as np

from ...blender.data.arrays import new_mesh, read
from ...blender.data.image_files import read_image
from ...blender.data.scratch import Scratch
from ...core.common.vectors import Floats
from ...core.geometry.directions import fibonacci_sphere
from ...core.images.srgb import to_linear
from ..settings import PreviewSettings

# Each polynomial's squared normalising constant, times its band's share of the cosine lobe.
_WEIGHTS = np.array([1, 2, 2, 2, 15 / 4, 15 / 4, 5 / 16, 15 / 4, 15 / 16]) / (4 * np.pi)
_LINEAR_SUFFIXES = (".exr", ".hdr")
_FACINGS = fibonacci_sphere(96)
WORLD_SAMPLES = 128


def polynomials(directions: Floats) -> Floats:
    """(..., 9) for unit vectors (..., 3)."""
    x, y, z = np.moveaxis(directions, -1, 0)
    return np.stack([np.ones_like(x), y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y], axis=-1)


def project(radiance: Floats) -> Floats:
    """(9, 3) from an equirectangular image (height, width, 3), bottom row first, laid out as Blender does."""
    height, width = radiance.shape[:2]
    edges = np.linspace(-np.pi / 2, np.pi / 2, height + 1)
    azimuths = np.pi - 2 * np.pi * (np.arange(width) + 0.5) / width
    around = np.stack([np.cos(azimuths), np.sin(azimuths)], axis=1)
    total = np.zeros((9, 3))
    for row, low, high in zip(radiance, edges, edges[1:], strict=False):  # by rows, to spare memory
        latitude = (low + high) / 2
        directions = np.c_[around * np.cos(latitude), np.full(width, np.sin(latitude))]
        solid_angle = (np.sin(high) - np.sin(low)) * 2 * np.pi / width
        total += solid_angle * polynomials(directions).T @ np.where(np.isfinite(row), row, 0)
    return total * _WEIGHTS[:, None]


def fit(facings: Floats, reflected: Floats) -> Floats:
    """(9, 3) from what white surfaces (n, 3) reflect when they face some ways (n, 3)."""
    return np.linalg.lstsq(polynomials(facings), reflected, rcond=None)[0]


def turn(sky: Floats, degrees: float) -> Floats:
    """The same sky, turned anticlockwise about Z."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return fit(_FACINGS @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], polynomials(_FACINGS) @ sky)


def studio_sky(name: str) -> Path:
    return Path(bpy.utils.system_resource("DATAFILES", path="studiolights"), "world", f"{name}.exr")


def uses_world(settings: PreviewSettings) -> bool:
    return settings.sky == "world" and not settings.hdri


def read_sky(settings: PreviewSettings, world: bpy.types.World | None) -> Floats:
    """(9, 3), before it is turned or scaled. Reading a world runs an operator, so not while Blender draws."""
    if uses_world(settings):
        return _world_sky(world) if world else np.zeros((9, 3))
    path = Path(settings.hdri).expanduser() if settings.hdri else studio_sky(settings.sky)
    return _image_sky(path, path.is_file() and path.stat().st_mtime)


@lru_cache(maxsize=16)
def _image_sky(path: Path, modified: float) -> Floats:
    colors = read_image(path)[..., :3]
    return project(colors if path.suffix.lower() in _LINEAR_SUFFIXES else to_linear(colors))


def _world_sky(world: bpy.types.World) -> Floats:
    """Cycles lights white specks that face every way, so any nodes work, and a small sun is not missed."""
    across = np.cross(_FACINGS, (0, 0, 1))
    corners = np.stack([across, np.cross(_FACINGS, across), -across], axis=1).reshape(-1, 3)
    with Scratch() as scratch:
        scene = scratch.add(bpy.data.scenes.new("dirao"))
        scene.world = world
        scene.render.engine = "CYCLES"
        scene.cycles.samples = WORLD_SAMPLES
        mesh = scratch.add(new_mesh(corners, np.arange(len(corners))))
        mesh.update(calc_edges=True)
        mesh.color_attributes.active_color = mesh.color_attributes.new("light", "FLOAT_COLOR", "CORNER")
        specks = scratch.add(bpy.data.objects.new("dirao", mesh))
        specks.visible_diffuse = specks.visible_shadow = False
        scene.collection.objects.link(specks)
        chosen = {"active_object": specks, "selected_objects": [specks]}
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0], **chosen):
            bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT"}, target="VERTEX_COLORS")
        reflected = read(mesh.color_attributes["light"].data, "color", 4)[:, :3]
    return fit(_FACINGS.repeat(3, axis=0), reflected)
