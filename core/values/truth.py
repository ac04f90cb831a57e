"""What people say is in a picture or a frame."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from tectum.values.arrays import Map, Mask
from tectum.values.geometry import Tracks


@dataclass(frozen=True, eq=False)
class Truth:
    """Whatever is known of one frame; the rest is None. Arrays have the input's own size."""

    supplied: ClassVar[bool] = True

    label: str | None = None  # the name of the subfolder that a picture is in
    fixations: NDArray[np.float64] | None = None  # (n, 2): x and y, as fractions
    density: Map | None = None  # of fixations, smoothed
    mask: Mask | None = None  # the target, or what moves
    scored: Mask | None = None  # where `mask` is known, if not everywhere
    abnormal: bool | None = None
    tracks: Tracks | None = None
