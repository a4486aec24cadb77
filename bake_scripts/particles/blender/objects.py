"""Shading objects together, so that each casts shadows on the others."""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.common.errors import DiraoError
from ...core.common.progress import Progress, silent
from ...core.common.vectors import Floats, transform_points, unit
from ..cloud import radius_from_spacing
from ..files.formats import naming
from ..settings import ParticleSettings
from ..shading.occlusion import checked_positions, expose, grain_warning
from .attributes import AO, BENT_NORMAL, COLOR, FACTOR, OFFSET, RADIUS
from .results import Values, companion_of, store_results
from .sources import Source, find_sources, mean_scale


@dataclass(frozen=True)
class Summary:
    particles: int
    warnings: list[str]


def owners(objects: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """The objects, with each companion of a particle system replaced by its emitter."""
    return list(dict.fromkeys(o.parent if o.parent and companion_of(o.parent) == o else o for o in objects))


def shade_objects(
    objects: Iterable[bpy.types.Object], settings: ParticleSettings, progress: Progress = silent
) -> Summary:
    """Objects with no particles are passed over. If anything fails, nothing has changed."""
    sources = [source for obj in owners(objects) for source in find_sources(obj)]
    if not sources:
        raise DiraoError(
            "No particles at this frame. Select a point cloud, loose vertices, "
            "Geometry Nodes points or instances, or a particle system."
        )
    spheres = [_world_spheres(source, settings) for source in sources]
    positions, radii = (np.concatenate(arrays) for arrays in zip(*spheres, strict=True))
    guessed = settings.radius == "auto" and all(source.radii is None for source in sources)
    exposure = expose(positions, radii, settings, progress, guessed)

    ends = np.cumsum([len(source.anchors) for source in sources])[:-1]
    arrays = (radii, exposure.factors(settings.intensity), exposure.ao, exposure.bent_normals)
    results: dict[bpy.types.Object, list[tuple[Source, Values]]] = {}
    for source, *shares in zip(sources, *(np.split(array, ends) for array in arrays), strict=True):
        results.setdefault(source.obj, []).append((source, _values(source, *shares)))
    for obj, its_results in results.items():
        store_results(obj, its_results)
    return Summary(len(radii), grain_warning(exposure, settings))


def _world_spheres(source: Source, settings: ParticleSettings) -> tuple[Floats, Floats]:
    matrix = np.array(source.obj.matrix_world, np.float64)
    with naming(f'"{source.obj.name}"'):
        if source.obj.library:
            raise DiraoError("It is linked from a library. Make it local or override it first.")
        if source.obj.mode != "OBJECT":
            raise DiraoError("Switch it to Object Mode first.")
        if not mean_scale(matrix):
            raise DiraoError("Its scale is 0.")
        positions = checked_positions(transform_points(source.centres, matrix))
    if settings.radius == "auto" and source.radii is not None and source.radii.any():
        return positions, source.radii * mean_scale(matrix)
    radius = radius_from_spacing(positions) if settings.radius == "auto" else settings.radius
    return positions, np.full(len(positions), radius)


def _values(source: Source, radii: Floats, factors: Floats, ao: Floats, bent_normals: Floats) -> Values:
    matrix = np.array(source.obj.matrix_world, np.float32)
    return {
        FACTOR: factors,
        COLOR: np.c_[source.colors[:, :3] * factors[:, None], source.colors[:, 3]],
        AO: ao,
        BENT_NORMAL: unit(bent_normals @ matrix[:3, :3]),
        RADIUS: radii / mean_scale(matrix),
        OFFSET: source.centres - source.anchors,
    }
