"""How the live preview follows the bake's settings."""

from collections.abc import Sequence

import bpy
import numpy as np

from ..maps.vectors import length
from ..scene.occluders import GROUND_GAP, candidates, other_levels, stand_ins
from ..scene.pairs import pairs_by_name
from ..settings import BakeSettings
from .live import NO_GROUND, Group
from .shapes import Model


def group_models(
    receivers: Sequence[Model],
    models: Sequence[Model],
    targets: Sequence[bpy.types.Object],
    settings: BakeSettings,
) -> list[Group]:
    """Who shades each of `receivers`, among all `models`, if `targets` were the objects being baked."""
    if not receivers:
        return []
    baked = {obj.name_full for obj in targets}
    standing = [model for model in models if model.owner in baked] or receivers
    ground = _ground_under(standing) if settings.ground else NO_GROUND
    if settings.occluders == "self":
        by_owner: dict[str, list[Model]] = {}
        for model in receivers:
            by_owner.setdefault(model.owner, []).append(model)
        return [Group(own, own, ground) for own in by_owner.values()]
    names = {obj.name_full for obj in candidates(targets, settings)}
    names -= (stand_ins(names) - baked) | other_levels(names, 0)
    return [Group(receivers, [model for model in models if model.owner in names], ground)]


def _ground_under(models: Sequence[Model]) -> float:
    points = np.concatenate([model.points(limit=1_000_000) for model in models])
    return float(points[:, 2].min() - GROUND_GAP * length(np.ptp(points, axis=0)))


def unmatched(settings: BakeSettings) -> list[str]:
    """What the bake would do and the live preview cannot."""
    paired = settings.pairing == "selection" or (settings.pairing == "name" and pairs_by_name())
    remarks = {
        "Live has no distance limit, so closed rooms go black.": settings.distance.mode == "auto",
        "Live ignores the bake's Distance and Falloff.": settings.distance.value,
        "Live shows normal maps whenever Materials is on.": not settings.normal_maps,
        "Live does not project from high-poly meshes.": paired,
    }
    return [remark for remark, applies in remarks.items() if applies]
