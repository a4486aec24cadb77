"""Moving a model's texture to the UV layout of its map, for materials that read everything with one."""

import numpy as np

from ..maps.blocks import EMPTY
from ..maps.padding import pad
from ..maps.surface import Surface, corner_table, interpolate
from ..maps.threads import in_chunks
from ..maps.vectors import Floats
from ..scene.materials import Texture
from .conversion import sheet_part
from .model import Piece, Sheet


def is_on_sheet(texture: Texture, users: list[Piece], sheet: Sheet) -> bool:
    same_layer = all(piece.layer_of(texture) == piece.stored(sheet).record.uv_layer for piece in users)
    return same_layer and np.allclose(texture.matrix, np.eye(4))


def transfer(
    pixels: Floats, texture: Texture, users: list[Piece], sheet: Sheet, least: tuple[int, int]
) -> Floats:
    """`pixels`, (height, width, k), as `texture` lays them on the users, in a size of at `least`."""
    if is_on_sheet(texture, users, sheet):
        return pixels
    height, width = np.maximum(pixels.shape[:2], least).tolist()
    surface = Surface([sheet_part(piece, sheet, piece.rest, "") for piece in users], width, height)
    uvs = np.concatenate([piece.uvs(piece.layer_of(texture))[piece.triangles_of(sheet)] for piece in users])
    table = corner_table(uvs @ texture.matrix[:2, :2].T + texture.matrix[:2, 3])
    moved, covered = np.zeros((height * width, pixels.shape[2]), np.float32), np.zeros(height * width, bool)
    blocks = surface.blocks

    def fill(chunk: slice) -> None:
        used = np.flatnonzero(blocks.patches[chunk] != EMPTY)
        texels = blocks.image_indices(chunk, width).take(used)
        moved[texels] = _sample(pixels, *interpolate(table, *surface.locate(chunk)).reshape(2, -1)[:, used])
        covered[texels] = True

    in_chunks(fill, len(blocks), blocks.size**2)
    moved = moved.reshape(height, width, -1)
    pad(moved, covered.reshape(height, width))
    return moved


def _sample(pixels: Floats, u: Floats, v: Floats) -> Floats:
    """Bilinear, and repeating."""
    height, width = pixels.shape[:2]
    (x, right), (y, up) = np.divmod(u * width - 0.5, 1), np.divmod(v * height - 0.5, 1)
    x, y, right, up = x.astype(int), y.astype(int), right[:, None], up[:, None]
    low, high = (
        pixels[row % height, x % width] * (1 - right) + pixels[row % height, (x + 1) % width] * right
        for row in (y, y + 1)
    )
    return low * (1 - up) + high * up
