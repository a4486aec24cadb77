"""Shading a particle file into other files."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from ..core.common.errors import DiraoError, SettingsError
from ..core.common.progress import Progress, portion, silent
from ..core.common.safe_files import require_writable
from ..core.common.vectors import Floats
from ..core.images.formats import quantise, write_image
from .cloud import Cloud, radius_from_spacing
from .files.formats import Trajectory, naming, open_particles
from .files.writers import FRAME_WRITERS, TRAJECTORY_SUFFIXES, Shaded, write_xyz
from .settings import FileSettings
from .shading.occlusion import Exposure, checked_positions, expose, grain_warning
from .shading.picture import draw_picture

Exposed = tuple[Cloud, Floats, Exposure]


@dataclass
class ShadedFile:
    frames: int = 0
    particles: int = 0
    """In the fullest frame."""
    guessed_radius: float | None = None
    files: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def shade_file(
    source: Path, outputs: list[Path], settings: FileSettings, progress: Progress = silent
) -> ShadedFile:
    """Nothing is written until every frame is shaded, as all share one normalisation."""
    for output in outputs:
        if output.suffix.lower() not in (*FRAME_WRITERS, *TRAJECTORY_SUFFIXES, ".png"):
            raise SettingsError(f'Cannot write "{output}". End its name in .ply, .xyz, .npz or .png.')
    with open_particles(source, settings.columns) as frames, TemporaryFile() as spool:
        indices = _chosen_frames(source, frames, settings)
        paths = [_paths(output, indices) for output in outputs]
        outcome = ShadedFile(len(indices), files=[path for group in paths for path in group])
        if any(path.exists() and path.samefile(source) for path in outcome.files):
            raise SettingsError(
                f'"{source}" is the input, which is never overwritten. Choose another output.'
            )
        for output in outputs:
            require_writable(output.parent)

        brightest = 0.0
        for done, index in enumerate(indices):
            with naming(f'"{source}", frame {index}' if frames.count > 1 else f'"{source}"'):
                step = portion(progress, done / len(indices), (done + 1) / len(indices))
                last = _expose_frame(frames.read(index), settings, outcome, step)
            brightest = max(brightest, last[2].brightest)
            if index != indices[-1]:  # on disk, so that memory does not grow with the number of frames
                pickle.dump(last, spool)
        if not outcome.particles:
            raise DiraoError(f'"{source}": It has no particles.')

        def shaded_frames() -> Iterator[Shaded]:
            spool.seek(0)
            for index in indices:
                cloud, radii, exposure = last if index == indices[-1] else pickle.load(spool)
                yield Shaded(cloud, radii, exposure, exposure.factors(settings.intensity, brightest))

        for group in paths:
            progress(1.0, f"Writing {group[0].name}")
            _write(group, shaded_frames(), settings)
    return outcome


def _chosen_frames(source: Path, frames: Trajectory, settings: FileSettings) -> range:
    if settings.frame == "all":
        return range(frames.count)
    if not -frames.count <= int(settings.frame) < frames.count:
        raise DiraoError(f'"{source}" has no frame {settings.frame}. Choose from 0 to {frames.count - 1}.')
    index = int(settings.frame) % frames.count
    return range(index, index + 1)


def _paths(output: Path, indices: range) -> list[Path]:
    if len(indices) == 1 or output.suffix.lower() in TRAJECTORY_SUFFIXES:
        return [output]
    digits = max(len(str(indices[-1])), 4)
    return [output.with_stem(f"{output.stem}_{index:0{digits}}") for index in indices]


def _expose_frame(cloud: Cloud, settings: FileSettings, outcome: ShadedFile, progress: Progress) -> Exposed:
    positions = checked_positions(cloud.positions)
    radii = cloud.known_radii() if settings.radius == "auto" else np.array(settings.radius)
    guessed = radii is None
    if radii is None:
        if outcome.guessed_radius is None and len(positions):  # once, so that it holds still
            outcome.guessed_radius = radius_from_spacing(positions)
        radii = np.array(outcome.guessed_radius or 1.0)
    radii = np.broadcast_to(radii.astype(np.float32, copy=False), len(positions))
    exposure = expose(positions, radii, settings, progress, guessed)
    outcome.particles = max(outcome.particles, len(positions))
    outcome.warnings = list(
        dict.fromkeys([*outcome.warnings, *cloud.notes, *grain_warning(exposure, settings)])
    )
    return cloud, radii, exposure


def _write(paths: list[Path], frames: Iterator[Shaded], settings: FileSettings) -> None:
    suffix = paths[0].suffix.lower()
    if suffix in TRAJECTORY_SUFFIXES:
        write_xyz(paths[0], frames)
        return
    for path, shaded in zip(paths, frames, strict=True):
        if suffix in FRAME_WRITERS:
            FRAME_WRITERS[suffix](path, shaded)
        else:
            up = "y" if settings.sky == "upper-y" else "z"
            pixels = draw_picture(
                shaded.cloud.positions, shaded.radii, shaded.colors, settings.picture_size, up
            )
            write_image(path, quantise(pixels, np.uint8))
