"""A picture of particles as lit spheres, drawn with no GPU."""

import numpy as np

from ...core.common.vectors import Floats, Ints, dot, length, unit
from ...core.geometry.directions import camera_axes
from .culling import project, unhidden
from .occlusion import find_strays
from .views import PixelSpheres, draw_nearest

TOWARDS_CAMERA = unit(np.array([0.45, -1.0, 0.6]))
KEY_LIGHT = unit(np.array([-0.35, 0.5, -0.8], np.float32))  # right, up, away
HIGHLIGHT = unit(KEY_LIGHT + np.array([0, 0, -1], np.float32))
SUPERSAMPLING = 2
MAX_SPANS = 20_000_000


def draw_picture(positions: Floats, radii: Floats, colors: Floats, size: int, up: str = "z") -> Floats:
    """RGBA (size, size, 4) from 0 to 1, bottom row first, on a clear background. Strays are left out."""
    if not len(positions):
        return np.zeros((size, size, 4), np.float32)
    side = size * SUPERSAMPLING
    body = np.flatnonzero(~find_strays(positions, radii))
    spheres = PixelSpheres.of(positions[body], radii[body], side)
    axes = camera_axes(TOWARDS_CAMERA)
    camera = _fitted_camera(spheres, axes[:, (1, 2, 0)] if up == "y" else axes, side)
    np.maximum(spheres.points[3], 1, out=spheres.points[3])  # or a scan is full of pinholes

    # Culling takes particles for flat discs, which is no longer close enough where they are large.
    small = spheres.points[3, len(body) // 2] < 4
    shown = unhidden(spheres.points, camera, (side, side)) if small else np.arange(len(body))
    centres, pixel_radii = project(camera, spheres.points[:, shown]), spheres.points[3, shown]
    owners = _nearest_spheres(centres, pixel_radii, side)
    rows, columns = np.nonzero(owners >= 0)
    owner = owners[rows, columns]
    normals = ((np.stack([columns, rows]) - centres[:2, owner]) / pixel_radii[owner]).T.astype(np.float32)
    normals *= (pixel_radii[owner, None] / 2 - 0.5).clip(0, 1)  # a speck shows only its rim, so light it flat
    normals = np.c_[normals, -np.sqrt(1 - np.minimum(length(normals), 1) ** 2)]

    albedo = colors[body[spheres.order[shown]]][owner]
    diffuse = 0.45 + 0.62 * dot(normals, KEY_LIGHT).clip(0)
    gloss = 0.2 * dot(normals, HIGHLIGHT).clip(0) ** 40 * albedo.max(axis=1)
    samples = np.zeros((side, side, 4), np.float32)
    samples[rows, columns] = np.c_[albedo * diffuse[:, None] + gloss[:, None], np.ones_like(gloss)].clip(0, 1)
    pixels = samples.reshape(size, SUPERSAMPLING, size, SUPERSAMPLING, 4).mean(axis=(1, 3))
    pixels[..., :3] /= np.maximum(pixels[..., 3:], 1e-6)
    return pixels


def _fitted_camera(spheres: PixelSpheres, axes: Floats, side: int) -> Floats:
    """Scales the spheres, in place, so that they fill the picture."""
    seen = project(axes[:2].astype(np.float32), spheres.points[:3])
    low, high = (seen - spheres.points[3]).min(axis=1), (seen + spheres.points[3]).max(axis=1)
    zoom = (0.96 * side - 6) / (high - low).max()
    spheres.points[:4] *= zoom
    return np.c_[axes, np.zeros(3), (*((side - 1 - (low + high) * zoom) / 2), 0)].astype(np.float32)


def _nearest_spheres(centres: Floats, radii: Floats, side: int) -> Ints:
    """The sphere at each pixel, or -1. Each is drawn as a dome of stacked discs, so that they intersect."""
    slices = max(int(min(np.median(radii) / 1.5, MAX_SPANS / radii.sum())), 1)
    angles = np.arange(slices, dtype=np.float32)[:, None] * (np.pi / 2 / slices)
    slice_radii = (np.cos(angles) * radii).ravel()
    depths = (centres[2] - np.sin(angles) * radii).ravel()
    order = np.argsort(slice_radii)
    spheres = order % len(radii)
    buffer, ranks = draw_nearest(
        centres[0, spheres], centres[1, spheres], depths[order], slice_radii[order], (side, side)
    )
    by_rank = np.full(len(order) + 1, -1)
    by_rank[ranks] = spheres
    return by_rank[buffer]
