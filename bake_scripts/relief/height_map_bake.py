"""A height map to a tangent-space map: the same probe pipeline, with the relief as its own occluder."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np

from ..bake.report import BakedMap, BakeReport
from ..bake.results.storing import apply_report, for_objects
from ..bake.tracer.devices import Device, chosen_device
from ..bake.tracer.skies import RayLimit
from ..bake.tracer.tracer import Tracer
from ..blender.data.arrays import new_mesh
from ..blender.data.image_files import read_image
from ..blender.data.scratch import Scratch
from ..blender.occluders.occluder import Occluder, OccluderSet
from ..core.common.errors import DiraoError
from ..core.common.limits import MIN_SIZE
from ..core.common.progress import Progress, portion, silent
from ..core.common.safe_files import require_writable, safe_name
from ..core.common.vectors import Floats, Ints
from ..core.geometry.height_field import HeightField, edges_meet, undo_terraces
from ..core.geometry.part import Part
from ..core.geometry.probes import Probes
from ..core.images.formats import FILE_FORMATS, format_of, quantise, write_image
from ..core.maps.encoding import Encoding
from ..core.maps.occlusion_map import OFFSET_STEP, OcclusionMap
from ..core.maps.record import MapRecord
from ..core.sampling.estimator import reconstruct
from ..core.sampling.lockstep import trace_together
from ..core.sampling.quality import QUALITIES
from ..core.sampling.thin_occluders import ThinShadows
from ..core.uv.texel_map import TexelMap
from .settings import ReliefSettings

OVERLAP = 16
"""Texels that are baked twice, once at each edge, and cross-faded, so that not even noise shows a seam."""
GREY_TOLERANCE = 0.03


def relief(
    height_map: Path | str,
    output: Path | str | None = None,
    settings: ReliefSettings | None = None,
    objects: Sequence[bpy.types.Object] = (),
    progress: Progress = silent,
) -> BakeReport:
    """Bake a height map to `output`, and store it on any `objects`. With no output, the map is packed."""
    source, settings = Path(height_map), settings or ReliefSettings()
    with TemporaryDirectory(prefix="dirao-") as temporary:
        path = Path(output or Path(temporary, file_name(source, settings)))
        report = bake_relief(source, path, settings, progress)
        if objects:
            report = replace(report, maps=[for_objects(report.maps[0], objects)])
            apply_report(report, pack=not output)
    return report if output else report.with_paths(lambda _: None)


def file_name(source: Path, settings: ReliefSettings) -> str:
    return f"{safe_name(source.stem)}_dirao{FILE_FORMATS[settings.format].suffix}"


def bake_relief(
    source: Path, output: Path, settings: ReliefSettings, progress: Progress = silent
) -> BakeReport:
    """Write the map, at the height map's size. The output's suffix picks the container."""
    started, file_format = time.perf_counter(), format_of(output)
    if FILE_FORMATS[settings.format].suffix == file_format.suffix:
        file_format = FILE_FORMATS[settings.format]
    if output.resolve() == source.resolve():
        raise DiraoError(f'"{output}" is the height map itself. Choose another name for the result.')
    require_writable(output.parent)
    progress(0, source.name)

    values = _read_heights(source)
    tiles = settings.edges == "tile" or (settings.edges == "auto" and edges_meet(values))
    heights = HeightField(values, tiles, QUALITIES[settings.quality].relief_cells)
    heights = replace(heights, values=undo_terraces(values, heights.beyond) * np.float32(settings.depth))
    record = MapRecord(Encoding("tangent", flip_green=settings.flip_green), repeats=True)
    with chosen_device(settings.device) as device:
        pixels, rays = _bake(heights, record.encoding, settings, device, portion(progress, 0.05, 0.95))
    write_image(output, quantise(pixels, file_format.dtype), record.texts)

    baked = BakedMap(output.stem.removesuffix("_dirao"), record, (), output, rays=rays)
    notes = [f'The edges of "{source.name}" do not meet, so it is taken as terrain that does not tile.']
    progress(1, "Done")
    guessed_mirror = settings.edges == "auto" and not tiles
    return BakeReport([baked], device.name, time.perf_counter() - started, notes=notes * guessed_mirror)


def _read_heights(path: Path) -> Floats:
    """(height, width), 0 to 1 from black to white, or over its own range for floats that exceed those."""
    colors = read_image(path)[..., :3]
    if min(colors.shape[:2]) < MIN_SIZE:
        raise DiraoError(f'"{path}" is too small for a height map: it needs {MIN_SIZE} pixels a side.')
    if not np.isfinite(colors).all():
        raise DiraoError(f'"{path}" has NaN or infinite heights. Fill those pixels.')
    red, green, blue = np.moveaxis(colors, -1, 0)
    values = red.copy() if not (green.any() or blue.any()) else green.copy()
    low, high = min(values.min(), 0), max(values.max(), 1)
    if green.any() and (np.abs(red - green) + np.abs(blue - green)).mean() > GREY_TOLERANCE * (high - low):
        raise DiraoError(f'"{path}" is in color, so it is no height map. Save its height channel as gray.')
    if low < -GREY_TOLERANCE or high > 1 + GREY_TOLERANCE:
        return (values - values.min()) / max(np.ptp(values), np.float32(1e-30))
    return values


def _bake(
    heights: HeightField, encoding: Encoding, settings: ReliefSettings, device: Device, progress: Progress
) -> tuple[Floats, int]:
    height, width = heights.values.shape
    overlap = min(OVERLAP, width, height) * heights.tiles
    texel_map = TexelMap([_square()], width + overlap, height + overlap)
    blocks, bounds = texel_map.blocks, np.array([(0, 0, 0), (1, height / width, settings.depth)])

    def in_blocks(planes: Floats) -> Floats:
        rows, columns = np.divmod(np.arange(blocks.size**2, dtype=np.int32), blocks.size)
        return planes[:, (blocks.y[:, None] + rows) % height, (blocks.x[:, None] + columns) % width].copy()

    def probes_at(samples: Ints) -> Probes:
        x, y = blocks.texels(samples)
        return heights.probes(x % width, y % height, normals.reshape(3, -1)[:, samples].T, bounds)

    normals, offsets = in_blocks(heights.normals(of_mesh=True)), None
    if heights.cell_texels.max() > 1:  # what the mesh is too coarse for acts as a normal map
        offsets = ((in_blocks(heights.normals(of_mesh=False)) - normals) / OFFSET_STEP).astype(np.int16)
    with Scratch() as scratch, Tracer(device) as tracer:
        terrain = Occluder("Relief", scratch.add(new_mesh(*heights.mesh())), heights.placements())
        trace = partial(tracer.trace, OccluderSet([terrain]), RayLimit())
        job = reconstruct(texel_map, normals, probes_at, QUALITIES[settings.quality], ThinShadows)
        ((field, rays),) = trace_together([job], trace, progress)

    pixels = OcclusionMap(texel_map, field, normals, offsets, encoding).image(np.float32)
    fade = np.linspace(1, 0, overlap, dtype=np.float32)[:, None, None]
    for lines, size in ((pixels, height), (pixels.swapaxes(0, 1), width)):
        lines[:overlap] += (lines[size:] - lines[:overlap]) * fade
    return pixels[:height, :width], rays


def _square() -> Part:
    """A flat square whose tangent space is the world's."""
    corners, triangles = (
        np.float32([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]),
        np.array([(0, 1, 2), (0, 2, 3)]),
    )
    normals, tangents = (np.tile(np.float32(vector), (2, 3, 1)) for vector in ((0, 0, 1), (1, 0, 0, 1)))
    return Part("Relief", np.eye(4), corners, triangles, triangles, normals, corners[triangles, :2], tangents)
