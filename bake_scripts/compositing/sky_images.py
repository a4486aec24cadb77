"""Building a map from image files of the two skies and the AO."""

import dataclasses
from pathlib import Path

import numpy as np

from ..blender.data.image_files import read_image
from ..core.common.errors import DiraoError
from ..core.common.progress import Progress, silent
from ..core.common.safe_files import require_writable
from ..core.common.vectors import Floats, length, unit
from ..core.images.formats import format_of, quantise, write_image
from ..core.images.padding import pad
from ..core.maps.encoding import Encoding
from ..core.maps.passes import Passes
from ..core.maps.record import MapRecord, read_record
from .settings import CompositeSettings

FLOAT_SUFFIXES = (".exr", ".hdr")
MAX_MISFIT = 0.04
MIN_MOMENT = 1e-6


def composite(
    positive: Path,
    negative: Path,
    ao: Path | None,
    output: Path,
    settings: CompositeSettings | None = None,
    progress: Progress = silent,
) -> MapRecord:
    """Write the map, and return its record. Images that `keep_passes` wrote bring their own axes."""
    settings = settings or CompositeSettings()
    progress(0.5, "Compositing")
    paths, output = [Path(path) for path in (positive, negative, ao) if path], Path(output)
    dtype = np.uint16 if settings.sixteen_bit and output.suffix.lower() == ".png" else format_of(output).dtype
    if len({path.resolve() for path in (*paths, output)}) <= len(paths):
        raise DiraoError("The positive sky, the negative sky, the AO and the map must be different files.")
    require_writable(output.parent)

    images = _read_images(paths)
    recorded = _shared_record(paths)
    passes = Passes(images[0][..., :3], images[1][..., :3], images[2][..., :3] if ao else None)
    if not recorded:
        passes = _as_linear(passes, paths[0], settings.color_space)
    source = recorded or MapRecord(Encoding(settings.sky_space, settings.sky_axes))
    target = source.encoding
    if not recorded or settings.axes != "auto":
        target = dataclasses.replace(target, axes="unity" if settings.axes == "auto" else settings.axes)
    if settings.flip_green:
        target = dataclasses.replace(target, flip_green=True)

    record = dataclasses.replace(source, encoding=target)
    baked = np.full(images[0].shape[:2], True) if recorded else images[0][..., 3] > 0
    write_image(output, quantise(_encode(passes, baked, source.encoding, target), dtype), record.texts)
    return record


def _read_images(paths: list[Path]) -> list[Floats]:
    images = [np.nan_to_num(read_image(path), copy=False, posinf=0, neginf=0) for path in paths]
    for path, image in zip(paths, images, strict=True):
        if image.shape != images[0].shape:
            first, other = (f"{pixels.shape[1]}x{pixels.shape[0]}" for pixels in (images[0], image))
            raise DiraoError(f'"{paths[0].name}" is {first} but "{path.name}" is {other}. Use one size.')
    return images


def _shared_record(paths: list[Path]) -> MapRecord | None:
    positive, negative = map(read_record, paths[:2])
    if positive and negative and positive.encoding != negative.encoding:
        raise DiraoError(f'"{paths[0].name}" and "{paths[1].name}" were baked in different spaces or axes.')
    return positive or negative


def _as_linear(passes: Passes, path: Path, color_space: str) -> Passes:
    """A file does not say whether it holds sRGB, but only one reading obeys the geometry of a sky."""
    is_float = path.suffix.lower() in FLOAT_SUFFIXES
    readings = {"linear": passes.sample(), "srgb": passes.sample().from_srgb()}
    allowed = [color_space] if color_space != "auto" else ["linear"] if is_float else list(readings)
    best = min(allowed, key=lambda name: readings[name].misfit())
    if readings[best].misfit() > MAX_MISFIT:
        if passes.ao is None:
            raise DiraoError(
                f'"{path.name}" and its negative do not add up to an AO, as with clamped skies. '
                "Give the AO image as well."
            )
        if len(allowed) > 1:
            raise DiraoError(f'Cannot tell whether "{path.name}" is linear or sRGB. Set the color space.')
    return passes.from_srgb() if best == "srgb" else passes


def _encode(passes: Passes, baked: np.ndarray, source: Encoding, target: Encoding) -> Floats:
    moments = passes.moments()
    has_direction = baked & (length(moments) > MIN_MOMENT)
    if not has_direction.any():
        raise DiraoError("The positive and the negative sky are the same picture, so they hold no direction.")
    colors = np.ascontiguousarray(target.encode(unit(moments) @ source.matrix), np.float32)
    openness = np.ascontiguousarray(passes.openness()[..., None], np.float32)
    pad(colors, has_direction)
    pad(openness, baked)
    return np.concatenate([colors, openness], axis=-1)
