"""A map's error against brute-force Embree rays. Shares no code with the product.

The scene must be in world space, the object's layer named UVMap, and the maps in Blender's axes.
"""

from functools import cached_property

import bpy
import numpy as np
from embreex import mesh_construction, rtcore_scene

SEEN_AO, FLAW = 0.05, 0.15
SQUARE_SIDE, SQUARE_POINTS = 1 / 256, 8


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30)


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def srgb_levels(linear):
    return 255 * np.where(linear > 0.0031308, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055, 12.92 * linear)


def embree(*triangle_arrays):
    scene = rtcore_scene.EmbreeScene()
    for triangles in triangle_arrays:
        mesh_construction.TriangleMesh(scene, np.float32(triangles))
    return scene


def at_corners(mesh, collection, field, index="loops"):
    indices = np.empty(len(mesh.loop_triangles) * 3, np.int32)
    mesh.loop_triangles.foreach_get(index, indices)
    values = np.empty((len(collection), len(getattr(collection[0], field))), np.float32)
    collection.foreach_get(field, values.ravel())
    return values[indices.reshape(-1, 3)].astype(float)


def filtered_ao(pixels, uvs):
    """What a GPU reads from the alpha of a square map that repeats."""
    size = len(pixels)
    first, share = np.divmod(uvs * size - 0.5, 1)
    (left, bottom), (right, top) = ((first.astype(int).T + step) % size for step in (0, 1))
    low, high = (
        pixels[y, left, 3] * (1 - share[:, 0]) + pixels[y, right, 3] * share[:, 0] for y in (bottom, top)
    )
    return low + (high - low) * share[:, 1]


class Reference:
    """The truth about one object of the open scene. Maps are (size, size, 4), from 0 to 1."""

    def __init__(self, name, squares=1200, points=300_000):
        self._squares, self._points, mesh = squares, points, bpy.data.objects[name].data
        self._corners = at_corners(mesh, mesh.vertices, "co", "vertices")
        self._normals = at_corners(mesh, mesh.corner_normals, "vector")
        self._uvs = at_corners(mesh, mesh.uv_layers["UVMap"].uv, "vector")
        heights = np.linspace(-1, 1, len(self._uvs))[:, None, None] * np.ones((3, 1))
        self._layout = embree(np.concatenate([self._uvs, heights], axis=2))
        meshes = [obj.data for obj in bpy.context.scene.objects]
        self._scene = embree(*(at_corners(each, each.vertices, "co", "vertices") for each in meshes))
        self._crosses = np.cross(*(self._corners[:, corner] - self._corners[:, 0] for corner in (1, 2)))
        self._texels = {}

    def texel_errors(self, pixels):
        """Texel by texel, where the shading normal is within 8 degrees of its face's."""
        size = len(pixels)
        if size not in self._texels:
            texels = np.random.default_rng(0).integers(0, size, (400_000, 2))
            fair, points, margin = self._behind((texels + 0.5) / size, most_tilt=8)
            kept = np.flatnonzero(fair & (margin > 0.01))[:10_000]
            self._texels[size] = texels[kept], *self._trace(points[:, kept], 1024, with_direction=True)
        texels, ao, bent = self._texels[size]
        baked = pixels[texels[:, 1], texels[:, 0]]
        error = np.abs(baked[:, 3] - ao)[ao > 0.02]
        angles = np.degrees(np.arccos((unit(baked[:, :3] * 2 - 1) * bent).sum(axis=1).clip(-1, 1)))
        return {"rms": rms(error), "p99": float(np.quantile(error, 0.99)), "angle": rms(angles[ao > 0.1])}

    def blotch(self, pixels):
        """The rms error of the mean over small squares, in sRGB levels. Grain averages out, as in a mip."""
        uvs, truth = self._square_truth
        means = filtered_ao(pixels, uvs.reshape(-1, 2)).reshape(len(uvs), -1).mean(axis=1)
        return rms(srgb_levels(means) - srgb_levels(truth))

    def flaws(self, pixels):
        """Visible points in a million where a filtered lookup is far off, and those where it is too dark."""
        uvs, points, rough = self._point_truth
        baked, truth, suspects = filtered_ao(pixels, uvs), rough, np.arange(len(uvs))
        for rays, doubt in ((128, 0.6), (1024, 0.8)):
            suspects = suspects[np.abs(baked[suspects] - truth) > doubt * FLAW]
            truth = self._trace(points[:, suspects], rays)[0]
        errors, scale = (baked[suspects] - truth)[truth > SEEN_AO], 1e6 / np.count_nonzero(rough > SEEN_AO)
        return {
            "flaws": float(scale * np.sum(np.abs(errors) > FLAW)),
            "dark": float(scale * np.sum(errors < -FLAW)),
        }

    @cached_property
    def _square_truth(self):
        steps = ((np.arange(SQUARE_POINTS) + 0.5) / SQUARE_POINTS - 0.5) * SQUARE_SIDE
        uvs = self._spread(3 * self._squares)[:, None] + np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2)
        fair, points, _ = self._behind(uvs.reshape(-1, 2), most_tilt=30)
        kept = np.flatnonzero(fair.reshape(len(uvs), -1).all(axis=1))[: self._squares]
        points = points.reshape(3, len(uvs), -1, 3)[:, kept].reshape(3, -1, 3)
        ao = self._trace(points, 192)[0].reshape(len(kept), -1)
        seen = ao.min(axis=1) > SEEN_AO
        return uvs[kept[seen]], ao[seen].mean(axis=1)

    @cached_property
    def _point_truth(self):
        uvs = self._spread(self._points)
        fair, points, _ = self._behind(uvs, most_tilt=30)
        return uvs[fair], points[:, fair], self._trace(points[:, fair], 24)[0]

    def _spread(self, count):
        """The UVs of random points, even over the surface."""
        random, areas = np.random.default_rng(count), np.cumsum(np.linalg.norm(self._crosses, axis=1))
        weights = np.diff(np.sort(random.random((count, 2))), prepend=0, append=1)
        return (self._uvs[np.searchsorted(areas, random.random(count) * areas[-1])] * weights[..., None]).sum(
            1
        )

    def _behind(self, uvs, most_tilt):
        """Which UVs are fair to score, their (position, normal, face normal), and their least weight.

        Bakers differ where faces are stacked, and where a tilted normal sends rays below its face.
        """
        above, below = (
            self._layout.run(
                np.float32(np.c_[uvs, np.full(len(uvs), 2 * side)]),
                np.tile(np.float32([0, 0, -side]), (len(uvs), 1)),
                output=1,
            )
            for side in (1, -1)
        )
        face, weights = above["primID"], np.c_[1 - above["u"] - above["v"], above["u"], above["v"]]
        positions, normals = (
            (each[face] * weights[..., None]).sum(1) for each in (self._corners, self._normals)
        )
        normals, flat = unit(normals), unit(self._crosses[face])
        upright = (normals * flat).sum(axis=1) > np.cos(np.radians(most_tilt))
        fair = (face >= 0) & (face == below["primID"]) & upright
        return fair, np.stack([positions, normals, flat]), weights.min(axis=1)

    def _trace(self, points, rays, with_direction=False):
        """AO, and the bent normal. Each point turns and shifts a spiral of its own."""
        positions, normals, flat = points
        starts = np.float32(positions + flat * 1e-5 * np.ptp(self._corners, axis=(0, 1)).max())
        random, count = np.random.default_rng(rays), len(starts)
        first = unit(np.cross(normals, random.normal(size=normals.shape)))
        first, second, normals, flat = np.float32([first, np.cross(normals, first), normals, flat])
        shift = random.random((count, 1), np.float32)
        counted, seen, moment = np.zeros(count), np.zeros(count), np.zeros((count, 3))
        for index in range(rays if count else 0):
            share, turn = (index + shift) / rays, np.float32(index * 2.399963 % (2 * np.pi))
            ways = (first * np.cos(turn) + second * np.sin(turn)) * np.sqrt(share)
            ways += normals * np.sqrt(np.abs(1 - share))
            valid = np.einsum("nd,nd->n", ways, flat) > 0
            free = valid & (self._scene.run(starts, ways, query="OCCLUDED") == -1)
            counted, seen = counted + valid, seen + free
            if with_direction:
                moment += ways * free[:, None]
        return seen / np.maximum(counted, 1), unit(moment)
