"""The bake, from objects to files.

scene -> plan -> texel map -> probes -> Cycles (skies, AO) -> fit -> pad, stitch -> files
                                ^___ refine where an error would show ___|
"""

import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np

from ..blender.occluders.occluder import OccluderSet
from ..core.common.errors import SettingsError
from ..core.common.progress import Progress, portion, silent
from ..core.common.safe_files import require_writable
from ..core.images.formats import FILE_FORMATS, write_image
from ..core.maps.occlusion_map import OcclusionMap
from ..core.maps.record import ATTRIBUTES, MapRecord
from ..core.sampling.lockstep import trace_together
from ..core.sampling.occlusion import Tracing
from .plan.batches import in_batches
from .plan.map_plans import MapPlan
from .plan.planner import plan_bake
from .ray_limit import choose_ray_limit
from .report import BakedMap, BakeReport
from .results.map_folder import copied_to
from .results.storing import apply_report
from .settings import BakeSettings, MapSettings
from .sheets import with_sheets_turned
from .sources.texels import bake_texels
from .sources.vertices import bake_vertices
from .tracer.devices import chosen_device
from .tracer.skies import RayLimit
from .tracer.tracer import Tracer


def bake(
    objects: Iterable[bpy.types.Object],
    settings: BakeSettings | None = None,
    folder: Path | str | None = None,
    progress: Progress = silent,
) -> BakeReport:
    """Bake objects of the open scene, and store the maps on them for preview and export.

    With a folder the images are files there; without one they are packed into the .blend.
    """
    objects, settings = list(objects), settings or BakeSettings()
    destination = None if folder is None else Path(bpy.path.abspath(str(folder))).resolve()
    if destination:
        require_writable(destination)
    elif settings.keep_passes:
        raise SettingsError("The passes are files, so keep_passes needs a folder.")
    with (
        TemporaryDirectory(prefix="dirao-") as temporary,
        copied_to(destination, bake_maps(objects, settings, Path(temporary), progress)) as report,
    ):
        report = apply_report(report, pack=not destination)
    return report if destination else report.with_paths(lambda _: None)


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
        Tracer(device) as tracer,
        ThreadPoolExecutor(1) as beside,  # Cycles leaves cores idle while it sets up
    ):
        limit = choose_ray_limit(plan.occluder_groups, settings, tracer)
        notes, warnings, arrays = list(plan.notes), list(plan.warnings), dict(plan.new_uvs)
        maps: list[BakedMap] = []
        if settings.distance.mode == "auto" and limit.distance:
            notes.append(f"This is an interior, so occluders count only within {limit.distance:g}.")

        def bake_map(map_plan: MapPlan, occluders: OccluderSet) -> Tracing[BakedMap]:
            baked = _describe(map_plan, limit)
            if map_plan.settings.target != "texture":
                arrays[baked.name] = yield from bake_vertices(map_plan)
                return baked
            result, more = yield from bake_texels(map_plan, occluders, device, beside)
            warnings.extend(more)
            return _write(result, baked, map_plan.settings, folder)

        total = sum(len(group.maps) for group in plan.occluder_groups)
        for group in (with_sheets_turned(each, limit, tracer) for each in plan.occluder_groups):
            for batch in in_batches(group.maps):
                step = portion(progress, len(maps) / total, (len(maps) + len(batch)) / total)
                step = _labelled(step, batch[0].name)
                step(0, "")
                jobs = [bake_map(each, group.occluders) for each in batch]
                trace = partial(tracer.trace, group.occluders, limit)
                done = trace_together(jobs, trace, portion(step, 0.1, 0.9))
                maps += [replace(baked, rays=rays) for baked, rays in done]
    progress(1, "Done")
    return BakeReport(maps, device.name, time.perf_counter() - started, arrays, notes, warnings)


def _describe(plan: MapPlan, limit: RayLimit) -> BakedMap:
    target = plan.settings.target
    record = MapRecord(plan.encoding, target, plan.uv_layer, ATTRIBUTES.get(target, ""), *limit)
    return BakedMap(plan.name, record, tuple(receiver.baked for receiver in plan.receivers), tile=plan.tile)


def _write(result: OcclusionMap, baked: BakedMap, settings: MapSettings, folder: Path) -> BakedMap:
    def write(kind: str, suffix: str, pixels: np.ndarray) -> Path:
        path = folder / f"{baked.name}_{kind}{f'.{baked.tile}' if baked.tile else ''}{suffix}"
        write_image(path, pixels, baked.record.texts)
        return path

    suffix, dtype = FILE_FORMATS[settings.format]
    path = write("dirao", suffix, result.image(dtype))
    # In 8 bits the difference between two dark skies would hold no direction.
    suffix, dtype = FILE_FORMATS["exr" if settings.format == "exr" else "png16"]
    passes = result.passes(dtype) if settings.keep_passes else ()
    return replace(baked, path=path, passes={name: write(name, suffix, pixels) for name, pixels in passes})


def _labelled(progress: Progress, label: str) -> Progress:
    return lambda done, _: progress(done, label)
