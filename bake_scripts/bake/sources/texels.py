"""Baking to an image: the probes lie behind its texels."""

from concurrent.futures import ThreadPoolExecutor

from ...blender.occluders.occluder import OccluderSet
from ...core.common.errors import DiraoError
from ...core.common.progress import Progress
from ...core.maps.occlusion_map import OcclusionMap
from ...core.sampling.estimator import reconstruct
from ...core.sampling.occlusion import Trace
from ...core.sampling.quality import QUALITIES
from ...core.uv.texel_map import TexelMap
from ..plan.map_plans import MapPlan
from ..tracer.devices import Device
from .high_to_low import ProjectedTexels
from .normal_offsets import read_normal_offsets


def bake_texels(
    plan: MapPlan, occluders: OccluderSet, trace: Trace, device: Device, progress: Progress
) -> tuple[OcclusionMap, list[str]]:
    """The map, and any warnings."""
    texel_map = TexelMap([receiver.part for receiver in plan.receivers], *plan.settings.size)
    if not len(texel_map.blocks):
        raise DiraoError(f'"{plan.name}": no face lies on the map in UV layer "{plan.uv_layer}".')
    points = ProjectedTexels(texel_map, plan.receivers)
    texel_map, normals, quality = points.texel_map, points.normals, QUALITIES[plan.settings.quality]
    offsets = read_normal_offsets(texel_map, normals, plan.receivers, device)
    merged = occluders.merged
    with ThreadPoolExecutor(1) as beside:  # Cycles leaves cores idle while it sets up
        shadows = beside.submit(lambda: merged.thin.thin_shadows(texel_map, points.probes))
        field = reconstruct(texel_map, normals, points.probes, trace, quality, shadows.result, progress)
    return OcclusionMap(texel_map, field, normals, offsets, plan.encoding), points.warnings
