"""The bake's choice of occluders, for the live preview."""

from collections.abc import Sequence

import bpy

from ..scene.occluders import candidates, other_levels, stand_ins
from ..settings import BakeSettings
from .live import NO_GROUND, Group, ground_under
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
    ground = ground_under(standing) if settings.ground else NO_GROUND
    if settings.occluders == "self":
        by_owner: dict[str, list[Model]] = {}
        for model in receivers:
            by_owner.setdefault(model.owner, []).append(model)
        return [Group(own, own, ground) for own in by_owner.values()]
    names = {obj.name_full for obj in candidates(targets, settings)}
    names -= (stand_ins(names) - baked) | other_levels(names, 0)
    return [Group(receivers, [model for model in models if model.owner in names], ground)]
