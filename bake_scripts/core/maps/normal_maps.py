"""What a tangent-space normal map adds to the normal at the samples of a map."""

import itertools

import numpy as np

from ..common.threads import in_chunks
from ..common.vectors import Bools, Floats, Ints
from ..images.filtering import halved, sample
from ..uv.raster import signed_areas
from ..uv.texel_map import TexelMap, corner_table, interpolate
from .encoding import Encoding
from .occlusion_map import OFFSET_STEP
from .spaces import MapSpace


class NormalMapper:
    """`uvs`, (triangles, 3, 2), and `tangents`, (triangles, 3, 4), are those of each triangle's own map."""

    def __init__(self, texel_map: TexelMap, normals: Floats, uvs: Floats, tangents: Floats) -> None:
        self._texel_map, self._normals, self._uvs = texel_map, normals, corner_table(uvs)
        self._frames = MapSpace(texel_map, Encoding("tangent"), tangents)
        self._uv_areas, self._texel_areas = np.abs(signed_areas(uvs)), np.abs(signed_areas(texel_map.uvs))

    def fill(
        self, offsets: Ints, triangles: Bools, pixels: Floats, strength: float, flip_green: bool
    ) -> None:
        """Fill in `offsets`, (3, blocks, size * size), on some triangles from an RGBA image."""
        texel_map = self._texel_map
        levels, images = self._mip_levels(triangles, pixels[..., :3].transpose(2, 0, 1))
        scale = np.array(
            [strength, -strength if flip_green else strength, np.clip(strength, 0, 1)], np.float32
        )
        blocks = np.flatnonzero(np.isin(texel_map.blocks.chart, texel_map.charts.of_triangle[triangles]))

        def fill_chunk(chunk: slice) -> None:
            chosen = blocks[chunk]
            places = texel_map.locate(chosen)
            (u, v), wanted = interpolate(self._uvs, *places), levels.take(places[0])
            colors: Floats = np.zeros((3, *u.shape), np.float32)
            for level, planes in images.items():
                if (here := wanted == level).all():
                    colors = sample(planes, u, v)
                elif here.any():
                    colors[:, here] = sample(planes, u[here], v[here])
            stored = (2 * colors - 1) * scale[:, None, None]
            stored[2] += 1 - scale[2]
            mapped = self._frames.to_world(stored, chosen)
            offset = (mapped - self._normals[:, chosen]) * mapped.any(axis=0)
            offsets[:, chosen] = np.where(triangles.take(places[0]), offset / OFFSET_STEP, offsets[:, chosen])

        in_chunks(fill_chunk, len(blocks), texel_map.blocks.size**2)

    def _mip_levels(self, triangles: Bools, planes: Floats) -> tuple[Ints, dict[int, Floats]]:
        """Each triangle's level, and the image at the levels in use.

        Detail finer than the map's texels would turn into noise, and one face may tile far more than another.
        """
        levels, images, waiting = np.zeros(len(triangles), np.int8), {}, triangles
        for level in itertools.count():
            can_halve = not (planes.shape[1] % 2 or planes.shape[2] % 2)
            too_fine = waiting & can_halve & (planes[0].size * self._uv_areas > 3 * self._texel_areas)
            if (waiting & ~too_fine).any():
                images[level] = np.ascontiguousarray(planes)
            if not too_fine.any():
                break
            levels[too_fine], planes, waiting = level + 1, halved(planes), too_fine
        return levels, images
