"""Depth maps from a few parallel lights, side by side in one texture."""

from collections.abc import Sequence
from functools import cache

import gpu
import numpy as np
from gpu.types import GPUShader
from mathutils import Matrix

from ...core.common.vectors import Floats
from ...core.geometry.directions import camera_axes
from ..drawing.device import RenderTarget, drawing
from ..drawing.outlines import draw_cutouts, draw_faces, outline_shader
from ..drawing.shapes import Model

TILES, TILES_ACROSS = 8, 4
"""The `Lights` block has room for as many."""


class DepthMaps:
    def __init__(self, size: int) -> None:
        self._size = size
        self.atlas = RenderTarget((size * TILES_ACROSS, size * TILES // TILES_ACROSS), formats=())
        self.matrices = np.zeros((TILES, 4, 4))

    def draw(
        self,
        tile: int,
        matrix: Floats,
        models: Sequence[Model],
        threshold: float | None,
        ignore_backfaces: bool,
    ) -> None:
        """Into a cleared tile. Alpha under `threshold` lets the light through; None for no cutouts."""
        self.matrices[tile] = matrix
        row, column = divmod(tile, TILES_ACROSS)
        view_projection = Matrix(matrix.tolist())
        with self.atlas.bound(), drawing():
            gpu.state.viewport_set(column * self._size, row * self._size, self._size, self._size)
            draw_faces(_depth_shader(False, ignore_backfaces), view_projection, models, threshold is None)
            if threshold is not None and any(model.shape.holed for model in models):
                shader = _depth_shader(True, ignore_backfaces)
                shader.bind()
                shader.uniform_float("threshold", threshold)
                draw_cutouts(shader, view_projection, models)


def light_matrix(direction: Floats, framed: Floats, deep: Floats) -> Floats:
    """From world to clip space, just holding the points `framed` across and the points `deep` in depth."""
    axes = camera_axes(direction)
    across, along = framed @ axes[:2].T, deep @ axes[2]
    low, high = np.r_[across.min(axis=0), along.min()], np.r_[across.max(axis=0), along.max()]
    width = max((high - low)[:2].max(), 1e-9)
    scale = 1.96 / np.maximum(high - low, [width / 2, width / 2, width])
    return np.r_[np.c_[axes, -(low + high) / 2] * scale[:, None], [[0, 0, 0, 1]]]


@cache
def _depth_shader(cutout: bool, ignore_backfaces: bool) -> GPUShader:
    constants = {"threshold": "FLOAT"} if cutout else {}
    defines = ["IGNORE_BACKFACES"] * ignore_backfaces
    return outline_shader("viewport/depth.frag", cutout, constants, defines, outputs=())
