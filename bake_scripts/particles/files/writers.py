"""Writing shaded particles. Each format also holds the colours from before shading."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...core.common.safe_files import whole_file
from ...core.common.vectors import Floats
from ..cloud import Cloud
from ..shading.occlusion import Exposure
from .columns import BASE_COLOR, COLOR, POSITION

TRAJECTORY_SUFFIXES = (".xyz", ".extxyz")
ROWS_PER_WRITE = 2**14
_XYZ_PROPERTIES = "species:S:1:pos:R:3:radius:R:1:color:R:3:factor:R:1:ao:R:1:bent_normal:R:3:base_color:R:3"


@dataclass(frozen=True)
class Shaded:
    cloud: Cloud
    radii: Floats
    exposure: Exposure
    factors: Floats

    @property
    def colors(self) -> Floats:
        return self.cloud.colors_or_defaults() * self.factors[:, None]


def write_ply(path: Path, shaded: Shaded) -> None:
    from plyfile import PlyData, PlyElement

    positions = shaded.cloud.positions
    # Every program reads floats; doubles are for coordinates that floats would move visibly.
    coarse = np.abs(positions).max(initial=0) * 2**-24 > 1e-4 * shaded.radii.max(initial=0)
    groups: list[tuple[tuple[str, ...], str, Any]] = [
        (POSITION, "f8" if coarse else "f4", positions.T),
        (COLOR, "u1", np.rint(shaded.colors.T * 255).astype(np.uint8)),
        (("radius", "factor", "ao"), "f4", (shaded.radii, shaded.factors, shaded.exposure.ao)),
        (("bent_x", "bent_y", "bent_z"), "f4", shaded.exposure.bent_normals.T),
        (BASE_COLOR, "u1", np.rint(shaded.cloud.colors_or_defaults().T * 255).astype(np.uint8)),
    ]
    vertices = np.empty(len(positions), [(name, kind) for names, kind, _ in groups for name in names])
    for names, _, columns in groups:
        for name, column in zip(names, columns, strict=True):
            vertices[name] = column
    with whole_file(path) as partial:
        PlyData([PlyElement.describe(vertices, "vertex")], byte_order="<").write(str(partial))


def write_npz(path: Path, shaded: Shaded) -> None:
    arrays: dict[str, Any] = {
        "positions": shaded.cloud.positions,
        "radii": shaded.radii,
        "colors": shaded.colors,
        "factors": shaded.factors,
        "ao": shaded.exposure.ao,
        "bent_normals": shaded.exposure.bent_normals,
        "base_colors": shaded.cloud.colors_or_defaults(),
    }
    if species := shaded.cloud.species:
        arrays["species"] = np.array(species.names)[species.indices]
    with whole_file(path) as partial, partial.open("wb") as file:
        np.savez(file, **arrays)


def write_xyz(path: Path, frames: Iterable[Shaded]) -> None:
    with whole_file(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        for shaded in frames:
            file.writelines(_xyz_lines(shaded))


def _xyz_lines(shaded: Shaded) -> Iterable[str]:
    cloud, exposure = shaded.cloud, shaded.exposure
    lattice = (
        "" if cloud.lattice is None else f'Lattice="{" ".join(f"{v:.12g}" for v in cloud.lattice.flat)}" '
    )
    yield f"{len(cloud.positions)}\n{lattice}Properties={_XYZ_PROPERTIES}\n"
    names = [re.sub(r"\s", "_", name) or "X" for name in cloud.species.names] if cloud.species else ["X"]
    kinds = cloud.species.indices if cloud.species else np.zeros(len(cloud.positions), int)
    arrays = [
        cloud.positions,
        shaded.radii,
        shaded.colors,
        shaded.factors,
        exposure.ao,
        exposure.bent_normals,
        cloud.colors_or_defaults(),
    ]
    template = "%s" + " %.15g" * 3 + " %.7g" + " %.4f" * 11 + "\n"
    for start in range(0, len(kinds), ROWS_PER_WRITE):
        batch = slice(start, start + ROWS_PER_WRITE)
        rows = np.column_stack([array[batch] for array in arrays]).tolist()
        yield from (
            template % (names[kind], *row) for kind, row in zip(kinds[batch].tolist(), rows, strict=True)
        )


FRAME_WRITERS = {".ply": write_ply, ".npz": write_npz}
