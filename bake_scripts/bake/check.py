"""What a bake would do, and what is wrong with its input."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ..blender.data.arrays import read_uvs
from ..blender.data.scratch import Scratch
from ..blender.data.triangle_limit import count_triangles
from ..blender.scene.targets import Target
from ..core.common.progress import Progress, silent
from ..core.common.safe_files import UniqueNames
from ..core.common.vectors import dot
from ..core.common.wording import counted
from ..core.uv.udim import tiles_of, udim_numbers
from .plan.planner import Survey, notes, space_of, survey
from .plan.texture_sets import TextureSet, judge_layer
from .settings import BakeSettings


@dataclass(frozen=True)
class PlannedMap:
    name: str
    objects: list[str]
    triangles: int
    space: str
    uv_layer: str
    """Empty for a vertex target."""
    new_uv_layer: bool
    tiles: list[int]
    """The UDIM numbers; empty for a plain map."""

    def __str__(self) -> str:
        layer = (
            f'{"new " * self.new_uv_layer}UV layer "{self.uv_layer}"' if self.uv_layer else "color attribute"
        )
        tiles = f", tiles {', '.join(map(str, self.tiles))}" * bool(self.tiles)
        return f"{self.name}: {counted(self.triangles, 'triangle')}, {self.space} space, {layer}{tiles}"


@dataclass(frozen=True)
class Findings:
    headline: str
    maps: list[PlannedMap]
    notes: list[str]
    warnings: list[str]


def check(
    objects: Sequence[bpy.types.Object], settings: BakeSettings | None = None, progress: Progress = silent
) -> Findings:
    """Changes nothing and unwraps nothing. Raises the DiraoError that a bake would stop with."""
    settings = settings or BakeSettings()
    progress(0.5, "Reading the scene")
    with Scratch() as scratch, survey(objects, settings, scratch) as found:
        names = UniqueNames()
        maps = [_describe(each, names.claim(each.name), settings) for each in found.sets]
        kind = f"of {settings.size} px" if settings.target == "texture" else "in color attributes"
        shown = [each for snapshot in found.snapshots.values() for each in snapshot.occluding]
        triangles = sum(count_triangles(each.mesh) * len(each.matrices) for each in shown)
        headline = (
            f"{counted(sum(len(each.tiles) or 1 for each in maps), 'map')} {kind} for "
            f"{counted(len(found.targets), 'object')}, in a scene of {counted(triangles, 'triangle')}."
        )
        return Findings(headline, maps, notes(found), found.warnings + _more_warnings(found, settings))


def _describe(texture_set: TextureSet, name: str, settings: BakeSettings) -> PlannedMap:
    members, tiles = texture_set.members, set()
    for member in members if texture_set.udim else ():
        uvs = read_uvs(member.target.mesh, texture_set.layer)[member.target.triangles[1][member.chosen]]
        tiles.update(np.unique(udim_numbers(tiles_of(uvs))).tolist())
    return PlannedMap(
        name=name,
        objects=[member.target.obj.name for member in members],
        triangles=sum(len(member.target.areas[member.chosen]) for member in members),
        space=space_of(texture_set, settings),
        uv_layer=texture_set.layer,
        new_uv_layer=bool(texture_set.fault),
        tiles=sorted(tiles),
    )


def _more_warnings(found: Survey, settings: BakeSettings) -> list[str]:
    warnings = []
    for each in found.sets:
        if settings.uv and each.layer and (fault := judge_layer(each.members, each.layer).fault):
            warnings.append(
                f'"{each.name}": UV layer "{each.layer}" {fault}. Leave out --uv for a new layer.'
            )
        if space_of(each, settings) != "tangent" and any(member.target.deforms for member in each.members):
            warnings.append(f'"{each.name}" deforms, and only a map in tangent space can follow it.')
    warnings += [
        f'"{target.obj.name}" is inside out. Unless it is a room, flip its normals.'
        for target in found.targets
        if _is_inside_out(target)
    ]
    return warnings


def _is_inside_out(target: Target) -> bool:
    """It is closed, and encloses a negative volume."""
    a, b, c = ((target.points - target.points.mean(axis=0))[column] for column in target.triangles[0].T)
    normals, area = np.cross(b - a, c - a), target.areas.sum()
    volume = dot(a, normals).sum() * np.sign(np.linalg.det(target.matrix))
    return bool(np.linalg.norm(normals.sum(axis=0)) < 1e-4 * area and volume < -1e-3 * area**1.5)
