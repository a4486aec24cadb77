"""How the live preview follows the bake's settings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import bpy
import numpy as np

from ...bake.plan.high_low_pairs import pairs_by_name
from ...bake.plan.occluder_choice import candidates
from ...bake.settings import BakeSettings
from ...blender.occluders.ground_plane import ground_height
from ...blender.occluders.hair_and_points import has_hair_or_points
from ...blender.scene.object_names import detail_level, non_occluders
from ...core.common.vectors import Floats
from ..drawing.shapes import Model

NO_GROUND = 3e38
CUBE = np.array(list(product((-1, 1), repeat=3)))


@dataclass(frozen=True)
class LiveGroup:
    """Models that see the same occluders."""

    receivers: Sequence[Model]
    occluders: Sequence[Model]
    ground: float = NO_GROUND
    """The height of the ground plane."""

    @cached_property
    def receiver_box(self) -> Floats:
        return _box(self.receivers)

    @cached_property
    def whole_box(self) -> Floats:
        return _box([*self.receivers, *self.occluders])

    @cached_property
    def over_ground(self) -> bool:
        """Whether no light from below can reach it."""
        return self.ground < NO_GROUND and all(each.bounds[0, 2] > self.ground for each in self.receivers)


def _box(models: Sequence[Model]) -> Floats:
    points = np.concatenate([model.loose_bounds for model in models])
    return np.where(CUBE > 0, points.max(axis=0), points.min(axis=0))


def group_models(
    receivers: Sequence[Model],
    models: Sequence[Model],
    targets: Sequence[bpy.types.Object],
    settings: BakeSettings,
) -> list[LiveGroup]:
    """Who shades each of `receivers`, among all `models`, if `targets` were the objects being baked."""
    if not receivers:
        return []
    baked = {obj.name_full for obj in targets}
    standing = [model for model in models if model.owner in baked] or receivers
    ground = (
        ground_height(np.concatenate([model.bounds for model in standing])) if settings.ground else NO_GROUND
    )
    if settings.occluders == "self":
        by_owner: dict[str, list[Model]] = {}
        for model in receivers:
            by_owner.setdefault(model.owner, []).append(model)
        return [LiveGroup(own, own, ground) for own in by_owner.values()]
    names = {obj.name_full for obj in candidates(targets, settings)}
    names -= non_occluders(names, 0) - {name for name in baked if detail_level(name)[1] == 0}
    return [LiveGroup(receivers, [model for model in models if model.owner in names], ground)]


def unmatched(settings: BakeSettings, models: Iterable[Model] = ()) -> list[str]:
    """What the bake would do and the live preview cannot."""
    paired = settings.pairing == "selection" or (settings.pairing == "name" and pairs_by_name())
    misread = settings.cutouts and any(model.shape.misreads_alpha for model in models)
    remarks = {
        "Live has no distance limit, so closed rooms go black.": settings.distance.mode == "auto",
        "Live ignores the bake's Distance and Falloff.": settings.distance.value,
        "Live shows normal maps whenever Materials is on.": not settings.normal_maps,
        "Live does not project from high-poly meshes.": paired,
        "Live cuts holes only by an Alpha value or image, not by other nodes.": misread,
        "Hair and point clouds do not occlude in Live.": any(
            map(has_hair_or_points, bpy.context.scene.objects)
        ),
    }
    return [remark for remark, applies in remarks.items() if applies]
