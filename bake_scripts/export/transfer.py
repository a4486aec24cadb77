"""Moving a model's texture to the UV layout of its map, for materials that read everything with one."""

import numpy as np

from ..maps.blocks import EMPTY
from ..maps.filtering import sample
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
    table = corner_table(texture.place(uvs))
    moved, covered = np.zeros((height * width, pixels.shape[2]), np.float32), np.zeros(height * width, bool)
    blocks, planes = surface.blocks, np.ascontiguousarray(pixels.transpose(2, 0, 1))

    def fill(chunk: slice) -> None:
        used = np.flatnonzero(blocks.patches[chunk] != EMPTY)
        texels = blocks.image_indices(chunk, width).take(used)
        moved[texels] = sample(planes, *interpolate(table, *surface.locate(chunk)).reshape(2, -1)[:, used]).T
        covered[texels] = True

    in_chunks(fill, len(blocks), blocks.size**2)
    moved = moved.reshape(height, width, -1)
    pad(moved, covered.reshape(height, width))
    return moved
