"""From images of the positive and the negative sky to the moment and the AO.

Skies coloured (1 + d) / 2 and (1 - d) / 2, and skies clamped to max(d, 0) and max(-d, 0), both differ by
the moment. Only the first pair adds up to the AO.
"""

from typing import NamedTuple

import numpy as np

from ..common.vectors import Floats, length
from ..images.srgb import to_linear

SAMPLE_SIDE = 256
DARK = 0.02


class Passes(NamedTuple):
    """(height, width, 3) each."""

    positive: Floats
    negative: Floats
    ao: Floats | None

    def moments(self) -> Floats:
        return self.positive - self.negative

    def openness(self) -> Floats:
        total = self.positive + self.negative if self.ao is None else self.ao
        return np.clip(total @ np.full(3, 1 / 3, np.float32), 0, 1)

    def from_srgb(self) -> "Passes":
        ao = None if self.ao is None else to_linear(self.ao)
        return Passes(to_linear(self.positive), to_linear(self.negative), ao)

    def sample(self) -> "Passes":
        every = np.s_[:: max(1, min(self.positive.shape[:2]) // SAMPLE_SIDE)]
        ao = None if self.ao is None else self.ao[every, every]
        return Passes(self.positive[every, every], self.negative[every, every], ao)

    def misfit(self) -> float:
        """How far the moments' lengths lie, on average, from any that their AO allows; 0 for true passes.

        For a given AO, an open cone about the normal has the longest moment, and an open ring at the
        horizon the shortest. Noise errs to both sides, and cancels.
        """
        openness, lengths = self.openness(), length(self.moments())
        allowed = np.clip(lengths, 2 / 3 * openness**1.5, 2 / 3 * (1 - (1 - openness) ** 1.5))
        return float(abs((lengths - allowed).sum()) / max(openness.sum(), DARK))
