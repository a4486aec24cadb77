"""A map's error against brute-force Embree rays: reference.py FILE.blend OBJECT MAP.png...

Shares no code with the product. The scene must be in world space, and the maps in Blender's axes.
"""

import json
import sys

import bpy
import numpy as np
from embreex import mesh_construction, rtcore_scene
from PIL import Image

POINTS, RAYS = 10_000, 2048
MOST_TILT = np.radians(8)
"""Beyond this, bakers disagree about the rays that point below the face, so such texels are not scored."""
EDGE_CONTRAST = 0.05
"""A texel whose AO differs this much from that of one two texels away is at a contact edge."""


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30)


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


def texel_points(mesh, size):
    """Random texels that exactly one face covers, with their position, normal and face normal."""
    uvs = at_corners(mesh, mesh.uv_layers["UVMap"].uv, "vector") * size
    layers = np.linspace(-1, 1, len(uvs))[:, None, None] * np.ones((3, 1))
    layout = embree(np.concatenate([uvs, layers], axis=2))
    texels = np.random.default_rng(0).integers(0, size, (40 * POINTS, 2))
    above, below = (
        layout.run(
            np.float32(np.c_[texels + 0.5, np.full(len(texels), 2 * side)]),
            np.tile(np.float32([0, 0, -side]), (len(texels), 1)),
            output=1,
        )
        for side in (1, -1)
    )
    face, weights = above["primID"], np.c_[1 - above["u"] - above["v"], above["u"], above["v"]]
    corners = at_corners(mesh, mesh.vertices, "co", "vertices")[face]
    normals = unit((at_corners(mesh, mesh.corner_normals, "vector")[face] * weights[..., None]).sum(axis=1))
    flat = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    fair = (face >= 0) & (face == below["primID"]) & ((normals * flat).sum(axis=1) > np.cos(MOST_TILT))
    kept = np.flatnonzero(fair & (weights.min(axis=1) > 0.01))[:POINTS]
    return texels[kept], (corners * weights[..., None]).sum(axis=1)[kept], normals[kept], flat[kept]


def true_occlusion(positions, normals, flat):
    meshes = [obj.data for obj in bpy.context.scene.objects]
    scene = embree(*(at_corners(mesh, mesh.vertices, "co", "vertices") for mesh in meshes))
    starts = np.float32(positions + flat * 1e-5 * np.ptp(positions, axis=0).max())
    first = unit(np.cross(normals, np.random.default_rng(1).normal(size=normals.shape)))
    frames = np.stack([first, np.cross(normals, first), normals], axis=1)
    counted, seen, moment = np.zeros(len(starts)), np.zeros(len(starts)), np.zeros(starts.shape)
    for share, turn in zip((np.arange(RAYS) + 0.5) / RAYS, np.arange(RAYS) * 2.399963, strict=True):
        rays = np.r_[np.sqrt(share) * np.array([np.cos(turn), np.sin(turn)]), np.sqrt(1 - share)] @ frames
        valid = (rays * flat).sum(axis=1) > 0
        free = valid & (scene.run(starts, np.float32(rays), query="OCCLUDED") == -1)
        counted, seen, moment = counted + valid, seen + free, moment + rays * free[:, None]
    return seen / counted, unit(moment)


def errors(pixels, texels, ao, bent):
    x, y = texels.T
    baked = pixels[y, x] / 255
    error = np.abs(baked[:, 3] - ao)
    angles = np.degrees(np.arccos((unit(baked[:, :3] * 2 - 1) * bent).sum(axis=1).clip(-1, 1)))
    steps = [(2, 0), (-2, 0), (0, 2), (0, -2)]
    around = np.array([pixels[(y + dy) % len(pixels), (x + dx) % len(pixels), 3] for dx, dy in steps]) / 255
    off_edge = np.abs(around - baked[:, 3]).max(axis=0) < EDGE_CONTRAST
    return {
        "rms": np.sqrt(np.mean(error**2)),
        "p99": np.quantile(error, 0.99),
        "angle": np.sqrt(np.mean(angles[ao > 0.1] ** 2)),
        "off_edge_rms": np.sqrt(np.mean(error[off_edge] ** 2)),
    }


if __name__ == "__main__":
    path, name, *maps = sys.argv[1:]
    bpy.ops.wm.open_mainfile(filepath=path)
    images = {each: np.asarray(Image.open(each))[::-1] for each in maps}
    texels, *points = texel_points(bpy.data.objects[name].data, len(images[maps[0]]))
    truth = true_occlusion(*points)
    print(json.dumps({each: errors(pixels, texels, *truth) for each, pixels in images.items()}))
