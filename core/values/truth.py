"""What people say is in a picture or a frame."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from tectum.values.arrays import Map, Mask, resize
from tectum.values.geometry import Tracks

#: One degree of visual angle, as a share of the longest side, in a usual eye-tracking set-up.
DEGREE = 0.03


@dataclass(frozen=True, eq=False)
class Truth:
    """Whatever is known of one frame; the rest is None.

    Fixations and boxes are fractions of the frame, from its top left. Maps and masks have the
    input's own size, which need not be the graph's working size.
    """

    supplied: ClassVar[bool] = True

    label: str | None = None  # the name of the subfolder that a picture is in
    fixations: NDArray[np.float64] | None = None  # (n, 2): x and y, from 0 to under 1
    density: Map | None = None  # of fixations, smoothed
    mask: Mask | None = None  # the target, or what moves
    scored: Mask | None = None  # where `mask` is known, if not everywhere
    abnormal: bool | None = None  # the frame is in a labelled range
    tracks: Tracks | None = None  # their velocities are 0
    others: NDArray[np.float64] | None = None  # the fixations on the other inputs
    #: Each viewer's fixations on a picture, in order, if the truth tells viewers apart.
    scanpaths: tuple[NDArray[np.float64], ...] | None = None
    _smoothed: dict[tuple[float, ...], Map] = field(default_factory=dict, init=False, repr=False)

    def attention(self, shape: tuple[int, ...], sigma: float = DEGREE) -> Map | None:
        """Where attention should go, at this shape: the fixations smoothed, or else the mask."""
        if self.fixations is None:
            known = self.mask if self.density is None else self.density
            return None if known is None else resize(known.astype(np.float32), shape)
        if (key := (*shape, sigma)) in self._smoothed:
            return self._smoothed[key]
        sigma *= max(shape)
        down, across = (
            np.exp(-0.5 * (((np.arange(n) + 0.5)[:, None] - n * places) / sigma) ** 2)
            for n, places in zip(shape, self.fixations.T[::-1], strict=True)
        )
        # Far tails would be denormal numbers, on which arithmetic is many times slower.
        down, across = (np.where(g > 1e-9, g, 0).astype(np.float32) for g in (down, across))
        return self._smoothed.setdefault(key, np.asarray(down @ across.T, np.float32))
