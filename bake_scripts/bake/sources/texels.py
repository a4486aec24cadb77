"""Baking to an image: the probes lie behind its texels."""

from concurrent.futures import Executor

from ...blender.occluders.occluder import OccluderSet
from ...core.common.errors import DiraoError
from ...core.maps.occlusion_map import OcclusionMap
from ...core.sampling.estimator import reconstruct
from ...core.sampling.occlusion import Tracing
from ...core.sampling.quality import QUALITIES
from ...core.uv.texel_map import TexelMap
from ..plan.map_plans import MapPlan
from ..tracer.devices import Device
from .high_to_low import ProjectedTexels
from .normal_offsets import read_normal_offsets


def bake_texels(
    plan: MapPlan, occluders: OccluderSet, device: Device, beside: Executor
) -> Tracing[tuple[OcclusionMap, list[str]]]:
    """The map, and any warnings. Work that needs no Blender runs `beside` the rays."""
    texel_map = TexelMap([receiver.part for receiver in plan.receivers], *plan.settings.size)
    if not len(texel_map.blocks):
        raise DiraoError(f'"{plan.name}": no face lies on the map in UV layer "{plan.uv_layer}".')
    points = ProjectedTexels(texel_map, plan.receivers)
    texel_map, normals, quality = points.texel_map, points.normals, QUALITIES[plan.settings.quality]
    offsets = read_normal_offsets(texel_map, normals, plan.receivers, device)
    merged = occluders.merged
    shadows = beside.submit(lambda: merged.thin.thin_shadows(texel_map, points.probes))
    field = yield from reconstruct(texel_map, normals, points.probes, quality, shadows.result)
    return OcclusionMap(texel_map, field, normals, offsets, plan.encoding), points.warnings
