"""Several pictures side by side, with labels."""

from collections.abc import Sequence

import blf
import gpu
import numpy as np
from mathutils import Matrix

from ...core.common.vectors import Floats
from ..drawing.device import RenderTarget
from ..settings import MODES, OCCLUSIONS, STRIPS
from .offscreen_renderer import BACKGROUND, OffscreenRenderer

SHEET_MODES = (
    *("ao", "bent-normal"),
    *("ambient-term", "hemisphere-vertex", "hemisphere", "directional-ambient", "multi-bounce"),
    *("attenuated", "cone-shadow", "specular-occlusion", "positive", "negative"),
)
SHEET_COLUMNS = 5
TEXT_COLOR, RULE_COLOR = (0.92, 0.92, 0.92), (0.1, 0.105, 0.12)


def draw_picture(renderer: OffscreenRenderer) -> Floats:
    """What the renderer's settings ask for: the sheet, one mode three ways, or one mode."""
    mode, occlusion = renderer.settings.mode, renderer.settings.occlusion
    if mode != "sheet":
        return tile(_three_ways(renderer, mode), len(STRIPS)) if occlusion == "split" else renderer.picture()
    cells = [(MODES[name][0], renderer.picture(mode=name)) for name in SHEET_MODES]
    return tile(_three_ways(renderer, "combined") + cells, SHEET_COLUMNS)


def _three_ways(renderer: OffscreenRenderer, mode: str) -> list[tuple[str, Floats]]:
    return [(OCCLUSIONS[name][0], renderer.picture(mode=mode, occlusion=name)) for name in STRIPS]


def tile(cells: Sequence[tuple[str, Floats]], columns: int) -> Floats:
    """Full rows of pictures of one size, in reading order, each over its label."""
    labelled = [np.concatenate([_label(text, pixels.shape[1]), pixels]) for text, pixels in cells]
    for cell in labelled:
        cell[[0, -1], :, :3] = cell[:, [0, -1], :3] = RULE_COLOR
    rows = [np.hstack(labelled[start : start + columns]) for start in range(0, len(cells), columns)]
    return np.vstack(rows[::-1])


def _label(text: str, width: int) -> Floats:
    size = max(width / 21, 9)
    height = round(size * 2.2)
    target = RenderTarget((width, height), ["RGBA8"], depth=False)
    with target.bound(clear=True), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        gpu.matrix.load_identity()
        to_clip = Matrix.Translation((-1, -1, 0)) @ Matrix.Diagonal((2 / width, 2 / height, 1, 1))
        gpu.matrix.load_projection_matrix(to_clip)
        blf.size(0, size)
        blf.color(0, 1, 1, 1, 1)
        blf.position(0, round((width - blf.dimensions(0, text)[0]) / 2), round(size), 0)
        blf.draw(0, text)
    ink = target.read()[..., 3:]
    return np.float32([*BACKGROUND, 1]) * (1 - ink) + np.float32([*TEXT_COLOR, 1]) * ink
