"""Baking in tests, and reading the result as plain arrays."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import bpy
import numpy as np
from directional_ao.bake_scripts.bake.pipeline import bake_maps
from directional_ao.bake_scripts.bake.plan.planner import plan_bake
from directional_ao.bake_scripts.bake.settings import BakeSettings
from directional_ao.bake_scripts.bake.tracer.devices import CPU
from directional_ao.bake_scripts.bake.tracer.skies import RayLimit
from directional_ao.bake_scripts.bake.tracer.tracer import Tracer
from directional_ao.bake_scripts.blender.data.image_files import read_image
from directional_ao.bake_scripts.core.geometry.probes import Probes
from directional_ao.bake_scripts.core.sampling.occlusion import Budget

PLAIN = {"size": 16, "format": "exr", "axes": "blender", "distance": "none"}


class Baked(NamedTuple):
    ao: np.ndarray
    bent: np.ndarray


def split(pixels):
    return Baked(pixels[..., 3], pixels[..., :3] * 2 - 1)


def bake_all(objects, **options):
    """The report, and each map's pixels."""
    with TemporaryDirectory() as folder:
        report = bake_maps(objects, BakeSettings(**{**PLAIN, **options}), Path(folder))
        return report, [read_image(baked.path) for baked in report.maps]


def bake_map(obj, **options):
    return split(bake_all([obj], **options)[1][0])


def trace_points(positions, normals, face_normals=None, rays=4096, ray_limit=RayLimit(), **options):  # noqa: B008
    """A and the moment m at points of the open scene, straight from the tracer."""
    positions = np.array(positions, float).reshape(-1, 3)
    normals = np.broadcast_to(np.array(normals, float), positions.shape)
    face_normals = normals if face_normals is None else np.broadcast_to(face_normals, positions.shape)
    settings = BakeSettings(**{**PLAIN, "target": "vertex", **options})
    target = next(obj for obj in bpy.context.scene.objects if obj.type == "MESH")
    with plan_bake([target], settings) as plan, Tracer(CPU) as tracer:
        bounds = np.array([positions.min(axis=0) - 0.5, positions.max(axis=0) + 0.5])
        probes = Probes(positions, face_normals.astype(float), normals, np.ones(len(positions)), bounds)
        budget = Budget(rays, lambda _: rays)
        found = tracer.trace(plan.occluder_groups[0].occluders, ray_limit, probes, budget)
    return found.ao, found.sky.residuals.T + 2 / 3 * found.ao[:, None] * normals


def bilinear(pixels, uvs):
    """What a GPU reads from (height, width, channels) at (n, 2)."""
    height, width = pixels.shape[:2]
    places = np.asarray(uvs) * (width, height) - 0.5
    (x, y), (fx, fy) = np.floor(places).astype(int).T, (places % 1).T[..., None]

    def at(dx, dy):
        return pixels[(y + dy).clip(0, height - 1), (x + dx).clip(0, width - 1)]

    return (at(0, 0) * (1 - fx) + at(1, 0) * fx) * (1 - fy) + (at(0, 1) * (1 - fx) + at(1, 1) * fx) * fy
