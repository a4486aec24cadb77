"""What a tangent-space normal map adds to the normal at the samples of a map."""

import numpy as np

from .encoding import Encoding
from .filtering import halved, sample
from .frames import Frames
from .raster import signed_areas
from .surface import Surface, corner_table, interpolate
from .texture import BEND_STEP
from .threads import in_chunks
from .vectors import Bools, Floats, Ints


class NormalMapper:
    """`uvs`, (triangles, 3, 2), and `tangents`, (triangles, 3, 4), are those of each triangle's own map."""

    def __init__(self, surface: Surface, normals: Floats, uvs: Floats, tangents: Floats) -> None:
        self._surface, self._normals, self._uvs = surface, normals, corner_table(uvs)
        self._frames = Frames(surface, Encoding("tangent"), tangents)
        self._uv_areas, self._texel_areas = np.abs(signed_areas(uvs)), np.abs(signed_areas(surface.uvs))

    def bend(self, bends: Ints, triangles: Bools, pixels: Floats, strength: float, flip_green: bool) -> None:
        """Fill in `bends`, (3, blocks, size * size), on some triangles from a (height, width, 4) image."""
        surface, planes = self._surface, pixels[..., :3].transpose(2, 0, 1)
        texels = self._texel_areas[triangles].sum() / max(self._uv_areas[triangles].sum(), 1e-30)
        # Detail finer than the map's texels would turn into noise.
        while planes[0].size > 3 * texels and not (planes.shape[1] % 2 or planes.shape[2] % 2):
            planes = halved(planes)
        scale = np.float32([strength, -strength if flip_green else strength, np.clip(strength, 0, 1)])[
            :, None, None
        ]
        planes = np.multiply(planes, 2 * scale, order="C")
        planes -= scale
        planes[2] += 1 - scale[2]
        blocks = np.flatnonzero(np.isin(surface.blocks.chart, surface.charts.of_triangle[triangles]))

        def fill(chunk: slice) -> None:
            chosen = blocks[chunk]
            places = surface.locate(chosen)
            mapped = self._frames.to_world(sample(planes, *interpolate(self._uvs, *places)), chosen)
            bend = (mapped - self._normals[:, chosen]) * mapped.any(axis=0)
            bends[:, chosen] = np.where(triangles.take(places[0]), bend / BEND_STEP, bends[:, chosen])

        in_chunks(fill, len(blocks), surface.blocks.size**2)
