"""From positions and radii to a colour factor for each particle."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.common.errors import DiraoError
from ...core.common.progress import Progress, portion, silent
from ...core.common.vectors import Bools, Floats, Ints, length, unit
from ..cloud import STATISTICS_SAMPLE
from ..settings import MAX_RESOLUTION, ShadingSettings, require_within_limit
from .culling import count_below
from .exposure import gather_light, light_directions
from .views import PixelSpheres, bounds

# Radii in pixels of the buffer
SPECK_RADIUS = 0.25
GRAINY_RADIUS = 0.5
SOLID_RADIUS = 0.75  # sure to cover a pixel
AUTO_RADIUS = 3  # what an automatic buffer gives the median particle

MIN_AUTO_RESOLUTION = 256
STRAY_SHARE = 0.01  # of the particles, at each end of each axis
MAX_COORDINATE = 1e30


@dataclass(frozen=True)
class Exposure:
    """The light that reaches each particle of one frame."""

    ao: Floats
    """(n,) the share of the sky that reaches the particle's disc; 1 is open."""
    bent_normals: Floats
    """(n, 3) the unit mean direction of that sky; up where none is seen."""
    brightest: float
    """The highest AO, strays aside."""
    grainy: bool
    """Whether the buffer was too coarse for most of the particles."""

    def factors(self, intensity: float, brightest: float | None = None) -> Floats:
        """(n,) what to multiply colours by. The frames of a trajectory share one `brightest`."""
        return np.minimum(1 - intensity + self.ao / (brightest or self.brightest or 1), 1)


def shade_particles(positions: ArrayLike, radii: ArrayLike, **options: Any) -> Floats:
    """The factor, 0 to 1, by which ambient occlusion darkens each particle's colour.

    `positions` is (n, 3), or (frames, n, 3) for a trajectory, whose frames are normalised together; the
    result is (n,) or (frames, n). `radii` is one number or one for each particle. The options are
    `intensity` (0.7), `samples` (40), `resolution` (1024 or "auto") and `sky` ("all", "upper", "upper-y").
    """
    settings = ShadingSettings.from_mapping(options)
    positions = _numbers(positions, "Positions")
    if positions.ndim != 3:
        return expose_particles(positions, radii, **options).factors(settings.intensity)
    radii = _radii_for(radii, positions.shape[:2])
    frames = [expose_particles(*frame, **options) for frame in zip(positions, radii, strict=True)]
    brightest = max((frame.brightest for frame in frames), default=0)
    return np.reshape([frame.factors(settings.intensity, brightest) for frame in frames], radii.shape)


def expose_particles(positions: ArrayLike, radii: ArrayLike, **options: Any) -> Exposure:
    """AO and a bent normal for each particle of one frame. The arguments are those of `shade_particles`."""
    return expose(positions, radii, ShadingSettings.from_mapping(options))


def expose(
    positions: ArrayLike,
    radii: ArrayLike,
    settings: ShadingSettings,
    progress: Progress = silent,
    guessed: bool = False,
) -> Exposure:
    """`guessed` says that the radii only stand for the spacing of bare points."""
    positions = checked_positions(positions)
    radii = _checked_radii(radii, len(positions))
    if not len(radii):
        return Exposure(np.empty(0, np.float32), np.empty((0, 3), np.float32), 0.0, False)
    strays = find_strays(positions, radii)
    if not strays.any():
        return _expose_together(positions, radii, settings, progress, guessed)

    body = _expose_together(positions[~strays], radii[~strays], settings, portion(progress, 0, 0.9), guessed)
    ao, bent_normals = np.ones(len(radii), np.float32), np.empty((len(radii), 3), np.float32)
    ao[~strays], bent_normals[~strays], bent_normals[strays] = body.ao, body.bent_normals, _up(settings)
    if strays.sum() > 1 and radii[strays].any():
        rest = expose(positions[strays], radii[strays], settings, portion(progress, 0.9, 1), guessed)
        ao[strays], bent_normals[strays] = rest.ao, rest.bent_normals
    return Exposure(ao, bent_normals, body.brightest, body.grainy)


def grain_warning(exposure: Exposure, settings: ShadingSettings) -> list[str]:
    if not exposure.grainy:
        return []
    remedy = "Use a larger radius" if settings.resolution == "auto" else "Set the resolution to auto"
    return [f"Particles are smaller than the buffer's pixels, so their shading is grainy. {remedy}."]


def find_strays(positions: Floats, radii: Floats) -> Bools:
    """The few particles that lie further from the rest than the rest is wide, and would waste the buffer."""
    sample = positions[:: len(positions) // STATISTICS_SAMPLE + 1].astype(np.float64)
    trimmed = int(len(sample) * STRAY_SHARE) + (len(sample) >= 5)
    low, high = np.sort(sample, axis=0)[[trimmed, -1 - trimmed]]
    margin = length(high - low) + 8 * np.median(radii[:: len(radii) // STATISTICS_SAMPLE + 1])
    strays = np.zeros(len(positions), bool)
    for column, start, end in zip(positions.T, low - margin, high + margin, strict=True):
        strays |= (column + radii < start) | (column - radii > end)
    return strays & (strays.sum() <= len(strays) / 4)  # any more, and they are the structure


def checked_positions(values: ArrayLike) -> Floats:
    positions = _numbers(values, "Positions")
    if positions.shape == (0,):
        return positions.reshape(0, 3)
    if positions.ndim != 2 or positions.shape[1] != 3:
        raise DiraoError(f"Positions have the shape {positions.shape}. Give x, y and z in each row: (n, 3).")
    require_within_limit(len(positions))
    if not max(positions.max(initial=0), -positions.min(initial=0)) < MAX_COORDINATE:
        _refuse(~(np.abs(positions) < MAX_COORDINATE).all(axis=1), "a position that is NaN or infinite")
    return positions


def _checked_radii(values: ArrayLike, count: int) -> Floats:
    radii = _radii_for(values, (count,))
    _refuse(~(np.abs(radii) < MAX_COORDINATE), "a radius that is NaN or infinite")
    _refuse(radii < 0, "a negative radius")
    if count and not radii.any():
        raise DiraoError("Every radius is 0, so nothing casts a shadow. Give a radius above 0.")
    return radii


def _numbers(values: ArrayLike, name: str) -> Floats:
    try:
        array = np.asarray(values)
        return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise DiraoError(f"{name} must be an array of numbers: {error}") from None


def _radii_for(values: ArrayLike, shape: tuple[int, ...]) -> Floats:
    radii = _numbers(values, "Radii")
    try:
        return np.broadcast_to(radii, shape)
    except ValueError:
        raise DiraoError(
            f"Radii have the shape {radii.shape}. Give one, or one for each of the {shape[-1]:,} particles."
        ) from None


def _refuse(wrong: Bools, fault: str) -> None:
    if wrong.any():
        raise DiraoError(
            f"{wrong.sum():,} of {len(wrong):,} particles have {fault}, first at index {wrong.argmax()}. "
            "Correct or remove them."
        )


def _expose_together(
    positions: Floats, radii: Floats, settings: ShadingSettings, progress: Progress, guessed: bool
) -> Exposure:
    spheres, slots = _without_twins(
        PixelSpheres.of(positions, radii, _resolution(positions, radii, settings))
    )
    count = len(spheres.order)
    specks = count_below(spheres.points[3], SPECK_RADIUS)
    if guessed and spheres.points[3, count // 2] < 1:  # a dense scan: close its surface, and test every point
        specks = count
        np.maximum(spheres.points[3], SOLID_RADIUS, out=spheres.points[3])
    grainy = specks <= count // 2 and bool(spheres.points[3, count // 2] < GRAINY_RADIUS)
    light = gather_light(spheres, light_directions(settings.samples, settings.sky), specks, progress)
    del spheres
    # A speck in the open always measures 1, so specks set the scale only where they are the rule.
    brightest = light[3, specks if specks <= count // 2 else 0 :].max()
    moments = light[:3].T
    moments[~light[:3].any(axis=0)] = _up(settings)
    return Exposure(light[3][slots], unit(moments)[slots], float(brightest), grainy)


def _up(settings: ShadingSettings) -> tuple[int, int, int]:
    return (0, 1, 0) if settings.sky == "upper-y" else (0, 0, 1)


def _resolution(positions: Floats, radii: Floats, settings: ShadingSettings) -> int:
    if settings.resolution != "auto":
        return int(settings.resolution)
    low, high = bounds(positions, radii)
    diagonal = float(length(high - low))
    radius = max(float(np.median(radii)), diagonal / MAX_RESOLUTION / AUTO_RADIUS, np.finfo(float).tiny)
    return int(np.clip(AUTO_RADIUS * diagonal / radius, MIN_AUTO_RESOLUTION, MAX_RESOLUTION))


def _without_twins(spheres: PixelSpheres) -> tuple[PixelSpheres, Ints]:
    """The spheres with one of each set of identical particles, and every given particle's place in them.

    Otherwise one twin would take all the light, and leave the others black.
    """
    hashes = np.zeros(len(spheres.order), np.uint64)
    for row in spheres.points[:4]:
        hashes ^= row.view(np.uint32)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    slots = np.empty_like(spheres.order)
    if np.diff(np.sort(hashes)).all():
        slots[spheres.order] = np.arange(len(slots))
        return spheres, slots
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    kept = np.zeros(len(slots), bool)
    kept[firsts] = True
    slots[spheres.order] = (np.cumsum(kept) - 1)[firsts][groups]
    return PixelSpheres(spheres.points.compress(kept, axis=1), spheres.order[kept], spheres.half_size), slots
