"""The bake, from objects to files.

scene -> plan -> surface -> probes -> Cycles (+sky, -sky) -> reconstruct -> pad, stitch -> files
                              ^________ refine where neighbours disagree ________|
"""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import bpy
import numpy as np

from .bends import read_bends
from .errors import DiraoError
from .files import require_writable
from .high_to_low import ProjectedSurface, probes_on
from .maps.images import FILE_FORMATS, write_image
from .maps.quality import QUALITIES
from .maps.reconstruct import reconstruct
from .maps.record import ATTRIBUTES, MapRecord
from .maps.surface import Surface
from .maps.texture import Texture
from .maps.triangles import Triangles
from .maps.vectors import Floats
from .maps.vertices import vertex_colors
from .progress import Progress, portion, silent
from .reach import choose_reach
from .report import BakedMap, BakeReport
from .scene.plan import MapPlan
from .scene.planning import plan_bake
from .settings import BakeSettings
from .tracer.devices import Device, chosen_device
from .tracer.skies import Reach
from .tracer.tracer import Tracer, Tracers


@dataclass(frozen=True)
class Job:
    """What every map of one bake shares."""

    settings: BakeSettings
    device: Device
    reach: Reach
    folder: Path
    warnings: list[str]


def bake_maps(
    objects: Sequence[bpy.types.Object], settings: BakeSettings, folder: Path, progress: Progress = silent
) -> BakeReport:
    """Write the objects' maps into a folder. Nothing in the open file changes."""
    started = time.perf_counter()
    require_writable(folder)
    progress(0, "Reading the scene")
    with (
        chosen_device(settings.device) as device,
        plan_bake(objects, settings) as plan,
        Tracers(settings, device) as tracers,
    ):
        reach = choose_reach(plan.shoots, settings, tracers.for_shoot)
        job = Job(settings, device, reach, folder, list(plan.warnings))
        notes, arrays, maps = list(plan.notes), dict(plan.new_uvs), []
        if settings.distance.mode == "auto" and reach.distance:
            notes.append(f"This is an interior, so occluders count only within {reach.distance:g}.")

        todo = [(shoot, map_plan) for shoot in plan.shoots for map_plan in shoot.maps]
        for index, (shoot, map_plan) in enumerate(todo):
            step = _labelled(portion(progress, index / len(todo), (index + 1) / len(todo)), map_plan.name)
            step(0, "")
            tracer = tracers.for_shoot(shoot)
            rays_before, baked = tracer.rays, _describe(map_plan, job)
            if settings.target == "texture":
                baked = _write(_bake_texture(map_plan, tracer, job, portion(step, 0, 0.9)), baked, job)
            else:
                arrays[baked.name] = _bake_vertices(map_plan, tracer, job, step)
            maps.append(replace(baked, rays=tracer.rays - rays_before))
    progress(1, "Done")
    return BakeReport(maps, device.name, time.perf_counter() - started, arrays, notes, job.warnings)


def _bake_texture(plan: MapPlan, tracer: Tracer, job: Job, progress: Progress) -> Texture:
    surface = Surface([receiver.part for receiver in plan.receivers], *job.settings.size)
    if not len(surface.blocks):
        raise DiraoError(f'"{plan.name}": no face lies on the map in UV layer "{plan.uv_layer}".')
    points = ProjectedSurface(surface, plan.receivers, job.settings.projection_distance)
    job.warnings.extend(points.warnings)
    bends = (
        read_bends(surface, points.normals, plan.receivers, job.device) if job.settings.normal_maps else None
    )
    tracer.aim(surface.triangles.bounds, job.reach)
    with ThreadPoolExecutor(1) as beside:  # Cycles leaves cores idle while it sets up
        suspects = beside.submit(lambda: tracer.stage.loose_parts.suspects(surface, points.probes))
        quality, step = QUALITIES[job.settings.quality], portion(progress, 0.1, 1)
        field = reconstruct(
            surface.blocks, points.normals, points.probes, tracer.trace, quality, suspects.result, step
        )
    return Texture(surface, field, points.normals, bends, plan.encoding)


def _bake_vertices(plan: MapPlan, tracer: Tracer, job: Job, progress: Progress) -> Floats:
    """(face corners, 4)"""
    (receiver,) = plan.receivers
    triangles = Triangles([receiver.part])
    tracer.aim(triangles.bounds, job.reach)
    colors = np.ones((len(receiver.mesh.loops), 4), np.float32)
    colors[receiver.part.corners] = vertex_colors(
        triangles,
        partial(probes_on, triangles, receiver, job.settings.projection_distance),
        lambda probes, rays: tracer.trace(probes, rays, progress),
        QUALITIES[job.settings.quality],
        plan.encoding,
    )
    if job.settings.target == "vertex-occlusion":
        colors[:, :3], colors[:, 3] = 1 - colors[:, 3:], 1
    return colors


def _describe(plan: MapPlan, job: Job) -> BakedMap:
    target = job.settings.target
    record = MapRecord(plan.encoding, target, plan.uv_layer, ATTRIBUTES.get(target, ""), *job.reach)
    return BakedMap(plan.name, record, tuple(receiver.baked for receiver in plan.receivers), tile=plan.tile)


def _write(texture: Texture, baked: BakedMap, job: Job) -> BakedMap:
    def path(kind: str, suffix: str) -> Path:
        return job.folder / f"{baked.name}_{kind}{f'.{baked.tile}' if baked.tile else ''}{suffix}"

    suffix, dtype = FILE_FORMATS[job.settings.format]
    baked = replace(baked, path=path("dirao", suffix))
    write_image(path("dirao", suffix), texture.image(dtype), baked.record)
    if job.settings.keep_passes:
        # In 8 bits the difference between two dark skies would hold no direction.
        suffix, dtype = FILE_FORMATS["exr" if job.settings.format == "exr" else "png16"]
        for name, pixels in texture.passes(dtype):
            baked.passes[name] = path(name, suffix)
            write_image(baked.passes[name], pixels, baked.record)
    return baked


def _labelled(progress: Progress, label: str) -> Progress:
    return lambda done, _: progress(done, label)
