"""What the colours of a map mean."""

from dataclasses import dataclass

import numpy as np

from ..common.vectors import Floats

FROM_BLENDER_AXES = {
    "unity": ((-1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "unity-y-up": ((-1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "gltf": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "blender": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
}


@dataclass(frozen=True)
class Encoding:
    space: str = "object"
    """object, tangent or world."""
    axes: str = "blender"
    """A key of FROM_BLENDER_AXES. Tangent space ignores it."""
    flip_green: bool = False

    @property
    def matrix(self) -> Floats:
        """(3, 3) from Blender's convention for the space to the stored one. Its transpose undoes it."""
        axes = np.array(FROM_BLENDER_AXES["blender" if self.space == "tangent" else self.axes], np.float32)
        axes[1] *= -1 if self.flip_green else 1
        return axes

    def encode(self, directions: Floats) -> Floats:
        """Colours in 0-1 for unit directions (..., 3) in Blender's convention."""
        return directions @ (self.matrix.T / 2) + 0.5

    def decode(self, colors: Floats) -> Floats:
        """Directions (..., 3) in Blender's convention; quantisation leaves them near unit length."""
        return (colors * 2 - 1) @ self.matrix
