"""What named columns mean, whichever file they come from."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.common.errors import DiraoError
from ...core.common.vectors import Floats
from ..cloud import Cloud, Species

Columns = Mapping[str, NDArray[Any]]

POSITION, COLOR = ("x", "y", "z"), ("red", "green", "blue")
BASE_COLOR = ("base_red", "base_green", "base_blue")
MEANINGFUL = {*POSITION, *COLOR, *BASE_COLOR, "r", "radius", "diameter", "factor", "species"}

_SYNONYMS = {
    **{f"{prefix}{axis}": axis for axis in POSITION for prefix in ("pos_", "pos", "position_", "coord_")},
    **{f"diffuse_{channel}": channel for channel in COLOR},
    **{f"color_{channel[0]}": channel for channel in COLOR},
    **{"points_0": "x", "points_1": "y", "points_2": "z", "easting": "x", "northing": "y", "elevation": "z"},
    **{"g": "green", "b": "blue", "radii": "radius", "pscale": "radius", "scalar_radius": "radius"},
    **{"element": "species", "symbol": "species", "type": "species"},
}


def meaning(name: str) -> str:
    """Our name for a column, from one such as "//X", "Position.X" or "x (m)"."""
    plain = "_".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].*", "", name).lower()))
    return _SYNONYMS.get(plain, plain)


def cloud_from_columns(named: Columns) -> Cloud:
    columns = {meaning(name): values for name, values in named.items()}
    if missing := [axis for axis in POSITION if axis not in columns]:
        raise DiraoError(f"It has no column {', '.join(missing)}; it has {', '.join(named) or 'none'}.")
    if "r" in columns:
        columns.setdefault("red" if "green" in columns else "radius", columns["r"])
    if "diameter" in columns:
        columns.setdefault("radius", columns["diameter"] / 2)
    species = None
    if "species" in columns:
        names, indices = np.unique(columns["species"], return_inverse=True)
        species = Species([str(name).strip() for name in names], indices) if set(names) - {"", "X"} else None
    return Cloud(
        positions=np.stack([columns[axis] for axis in POSITION], axis=1),
        radii=np.array(columns["radius"], np.float32) if "radius" in columns else None,
        colors=_original_colors(columns),
        species=species,
    )


def _original_colors(columns: Columns) -> Floats | None:
    """Our own files keep the colours from before shading. A particle repainted since keeps its new one."""
    shown, base = _colors(columns, COLOR), _colors(columns, BASE_COLOR)
    if shown is None or base is None or "factor" not in columns:
        return shown
    untouched = (np.abs(base * columns["factor"][:, None] - shown) < 1.5 / 255).all(axis=1)
    return np.where(untouched[:, None], base, shown)


def _colors(columns: Columns, channels: tuple[str, ...]) -> Floats | None:
    if not all(channel in columns for channel in channels):
        return None
    stored = np.stack([columns[channel] for channel in channels], axis=1)
    colors = np.nan_to_num(stored.astype(np.float32))
    highest = colors.max(initial=0)
    white = 65535 if highest > 255 else 255 if highest > 2 or stored.dtype == np.uint8 else 1
    return (colors / white).clip(0, 1)
