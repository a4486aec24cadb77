"""The options of particle shading, and its limits."""

from typing import Any

from ..core.common.errors import DiraoError
from ..core.common.options import Settings, option, read_number

MAX_PARTICLES = 200_000_000
MIN_RESOLUTION, MAX_RESOLUTION = 64, 4096


def require_within_limit(count: int) -> None:
    if count > MAX_PARTICLES:
        raise DiraoError(f"{count:,} particles are more than the limit of {MAX_PARTICLES:,}. Thin them out.")


def _parse_resolution(value: Any) -> int | str:
    if str(value).strip().lower() == "auto":
        return "auto"
    pixels = read_number(value)
    if not (MIN_RESOLUTION <= pixels <= MAX_RESOLUTION and pixels.is_integer()):
        raise ValueError(f"use auto, or {MIN_RESOLUTION} to {MAX_RESOLUTION} pixels")
    return int(pixels)


def _parse_radius(value: Any) -> float | str:
    if str(value).strip().lower() == "auto":
        return "auto"
    if not read_number(value) > 0:
        raise ValueError("use auto, or a length above 0")
    return read_number(value)


class ShadingSettings(Settings):
    intensity: float = option(0.7, "Intensity", "How much a buried particle darkens", limits=(0, 1))
    samples: int = option(40, "Samples", "The number of directions that light comes from", limits=(3, 2000))
    resolution: int | str = option(
        1024,
        "Resolution",
        "Pixels across the buffer that each light draws into, or auto to suit the particles' size",
        parse=_parse_resolution,
    )
    sky: str = option(
        "all",
        "Sky",
        "Where light comes from",
        choices={
            "all": ("All Around", "From every side, for molecules and simulations"),
            "upper": ("Upper Half", "From the half towards +Z, for scans"),
            "upper-y": ("Upper Half, Y Up", "From the half towards +Y, for scans whose up is Y"),
        },
    )


class ParticleSettings(ShadingSettings):
    """For particles from a file or a scene, which may lack radii."""

    radius: float | str = option(
        "auto",
        "Radius",
        "One radius for every particle, or auto: their own, their element's, or one that suits their spacing",
        parse=_parse_radius,
    )


def _parse_frame(value: Any) -> int | str:
    if str(value).strip().lower() == "all":
        return "all"
    if not read_number(value).is_integer():
        raise ValueError("use all, or a number from 0; -1 is the last")
    return int(read_number(value))


class FileSettings(ParticleSettings):
    frame: int | str = option(
        "all", "Frame", "One frame of a trajectory, from 0; -1 is the last", parse=_parse_frame
    )
    columns: str = option("", "Columns", "The names of a plain table's columns, as in id,x,y,z,radius")
    picture_size: int = option(1024, "Picture Size", "A picture's width and height", limits=(64, 2048))
