"""Where a picture is seen from."""

from dataclasses import dataclass

import numpy as np
from mathutils import Matrix

from ...core.common.vectors import Floats, length
from ...core.geometry.directions import axes_facing

HALF_FIELD_OF_VIEW = np.radians(13)
MARGIN = 1.1


@dataclass(frozen=True)
class View:
    matrix: Matrix
    """From world to clip space."""
    eye: tuple[float, ...]
    """A position and 1; for a parallel projection, the direction towards the viewer and 0."""
    size: tuple[int, int]


def direction_from(rotation: float, elevation: float) -> Floats:
    """A unit vector from degrees: 0 and 0 is the front (-Y), and a rotation of 90 the right (+X)."""
    around, up = np.radians([rotation, elevation])
    return np.array([np.sin(around) * np.cos(up), -np.cos(around) * np.cos(up), np.sin(up)])


def frame(points: Floats, back: Floats, side: int) -> View:
    """A square perspective view that just holds the points (n, 3), seen from the direction `back`."""
    axes = axes_facing(back)
    local = points @ axes.T
    slope = np.tan(HALF_FIELD_OF_VIEW) / MARGIN
    high = (local[:, :2] + slope * local[:, 2:]).max(axis=0)
    low = (local[:, :2] - slope * local[:, 2:]).min(axis=0)
    size = max(float(length(np.ptp(local, axis=0))), 1e-9)
    eye = np.r_[(low + high) / 2, max((high - low).max() / (2 * slope), local[:, 2].max() + size / 10)]
    near, far = (eye[2] - local[:, 2].max()) / 2, (eye[2] - local[:, 2].min()) * 2
    zoom = 1 / np.tan(HALF_FIELD_OF_VIEW)
    projection = np.diag([zoom, zoom, (near + far) / (near - far), 0])
    projection[2, 3], projection[3, 2] = 2 * near * far / (near - far), -1
    to_view = np.r_[np.c_[axes, -eye], [[0, 0, 0, 1]]]
    return View(Matrix((projection @ to_view).tolist()), (*(eye @ axes), 1.0), (side, side))
