"""Moving a model's texture to the UV layout of its map, for materials that read everything with one."""

import numpy as np

from ...blender.materials.node_search import ImageTexture
from ...core.common.threads import in_chunks
from ...core.common.vectors import Floats
from ...core.images.filtering import sample
from ...core.images.padding import pad
from ...core.uv.blocks import EMPTY
from ...core.uv.texel_map import TexelMap, corner_table, interpolate
from ..model.exported_model import ExportedObject, MapTile
from .map_conversion import tile_part


def is_on_tile(texture: ImageTexture, users: list[ExportedObject], tile: MapTile) -> bool:
    same_layer = all(item.layer_of(texture) == item.stored(tile).record.uv_layer for item in users)
    return same_layer and np.allclose(texture.matrix, np.eye(4))


def transfer(
    pixels: Floats, texture: ImageTexture, users: list[ExportedObject], tile: MapTile, least: tuple[int, int]
) -> Floats:
    """`pixels`, (height, width, k), as `texture` lays them on the users, in a size of at `least`."""
    if is_on_tile(texture, users, tile):
        return pixels
    height, width = np.maximum(pixels.shape[:2], least).tolist()
    texel_map = TexelMap([tile_part(item, tile, item.rest, "") for item in users], width, height)
    uvs = np.concatenate([item.uvs(item.layer_of(texture))[item.triangles_of(tile)] for item in users])
    table = corner_table(texture.place(uvs))
    moved, covered = np.zeros((height * width, pixels.shape[2]), np.float32), np.zeros(height * width, bool)
    blocks, planes = texel_map.blocks, np.ascontiguousarray(pixels.transpose(2, 0, 1))

    def fill(chunk: slice) -> None:
        used = np.flatnonzero(blocks.patches[chunk] != EMPTY)
        texels = blocks.image_indices(chunk, width).take(used)
        moved[texels] = sample(
            planes, *interpolate(table, *texel_map.locate(chunk)).reshape(2, -1)[:, used]
        ).T
        covered[texels] = True

    in_chunks(fill, len(blocks), blocks.size**2)
    moved = moved.reshape(height, width, -1)
    pad(moved, covered.reshape(height, width))
    return moved
