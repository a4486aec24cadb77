"""Matching low-poly meshes with the high-poly meshes and cages that they are baked from."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...blender.data.arrays import read_part, read_positions
from ...blender.scene.snapshot import Snapshot, may_have_faces
from ...core.common.errors import DiraoError
from ...core.common.options import suggestion
from ...core.common.vectors import Floats, transform_points
from ...core.geometry.part import Part
from ..settings import BakeSettings

_ROLE = re.compile(r"(.+)[-_. ](low|high|cage)(?:[-_ ]?poly)?(?:\d*|[-_. ].*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Pair:
    highs: tuple[bpy.types.Object, ...]
    cage: bpy.types.Object | None = None


Pairs = Mapping[bpy.types.Object, Pair]
"""By their low-poly object."""


def find_pairs(objects: Sequence[bpy.types.Object], settings: BakeSettings) -> Pairs:
    """By name, every pair of the scene; by selection, the first object with all the others."""
    cage = _named_cage(settings.cage)
    if settings.pairing == "selection":
        highs = tuple(obj for obj in objects[1:] if obj != cage)
        if not highs:
            raise DiraoError("Pairing by selection needs the low-poly object first, and a high-poly one too.")
        return {objects[0]: Pair(highs, cage)}
    pairs = pairs_by_name() if settings.pairing == "name" else {}
    return {low: Pair(pair.highs, cage) if cage and low in objects else pair for low, pair in pairs.items()}


def pairs_by_name() -> Pairs:
    roles: dict[tuple[str, str], list[bpy.types.Object]] = {}
    for obj in sorted(filter(may_have_faces, bpy.context.scene.objects), key=lambda obj: obj.name_full):
        if match := _ROLE.fullmatch(obj.name):
            roles.setdefault((match[1].casefold(), match[2].lower()), []).append(obj)
    return {
        low: Pair(tuple(roles[stem, "high"]), _cage_of(low, lows, roles.get((stem, "cage"), [])))
        for (stem, role), lows in roles.items()
        if role == "low" and (stem, "high") in roles
        for low in lows
    }


def without_sources(objects: Iterable[bpy.types.Object], pairs: Pairs) -> list[bpy.types.Object]:
    """The objects that get maps: not the high meshes and cages of a low mesh that is among them."""
    objects = list(objects)
    sources = {source for obj in objects if obj in pairs for source in (*pairs[obj].highs, pairs[obj].cage)}
    return [obj for obj in objects if obj not in sources]


def with_partners(objects: Iterable[bpy.types.Object], pairs: Pairs) -> list[bpy.types.Object]:
    """The objects, each low mesh followed by its partners, which count even if disabled for render."""
    families = ((obj, *pairs[obj].highs, pairs[obj].cage) if obj in pairs else (obj,) for obj in objects)
    return list(dict.fromkeys(member for family in families for member in family if member))


def occluding(
    snapshots: Mapping[bpy.types.Object, Snapshot], pairs: Pairs, baked: Iterable[bpy.types.Object]
) -> dict[bpy.types.Object, Snapshot]:
    """Each low mesh shows its high meshes instead of itself; cages show nothing."""
    baked, shown, taken = set(baked), dict(snapshots), set()
    for low, pair in pairs.items():
        if low in snapshots and baked.isdisjoint(pair.highs):
            highs = [each for high in pair.highs for each in snapshots[high].shown]
            blockers = [each for obj in (low, *pair.highs) for each in snapshots[obj].blockers]
            shown[low] = Snapshot(snapshots[low].matrix, highs, blockers)
        elif low in snapshots:
            taken.add(low)
        if low in snapshots:
            taken.update({*pair.highs, pair.cage} - baked)
    return {obj: snapshot for obj, snapshot in shown.items() if obj not in taken}


def read_highs(pair: Pair, snapshots: Mapping[bpy.types.Object, Snapshot]) -> tuple[Part, ...]:
    shown = [each for high in pair.highs for each in snapshots[high].shown]
    if not shown:
        raise DiraoError(f'"{pair.highs[0].name}" has no faces to bake from.')
    parts = [(read_part(each.name, each.mesh, np.eye(4)), each.matrices) for each in shown]
    return tuple(replace(part, matrix=matrix) for part, matrices in parts for matrix in matrices)


def read_cage(pair: Pair, low: Part, snapshots: Mapping[bpy.types.Object, Snapshot]) -> Floats | None:
    """The cage's vertices in the low mesh's space."""
    if pair.cage is None:
        return None
    shown = snapshots[pair.cage].shown
    positions = read_positions(shown[0].mesh) if shown else np.empty((0, 3))
    if len(positions) != len(low.positions):
        raise DiraoError(
            f'The cage "{pair.cage.name}" has {len(positions):,} vertices with its modifiers, but '
            f'"{low.name}" has {len(low.positions):,}. Make the cage from a copy of the low-poly mesh.'
        )
    return transform_points(positions, np.linalg.pinv(low.matrix) @ shown[0].matrices[0])


def _cage_of(
    low: bpy.types.Object, lows: list[bpy.types.Object], cages: list[bpy.types.Object]
) -> bpy.types.Object | None:
    """Where several low meshes share a name, each takes the cage with its own ending."""
    twin = "cage".join(low.name.casefold().rsplit("low", 1))
    return next((cage for cage in cages if cage.name.casefold() == twin or len(lows) == 1), None)


def _named_cage(name: str) -> bpy.types.Object | None:
    known = bpy.context.scene.objects
    if name and name not in known:
        raise DiraoError(f'There is no cage object "{name}".{suggestion(name, known.keys())}')
    return known[name] if name else None
