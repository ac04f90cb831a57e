"""Rounding for the values that are kept: digits that are only noise would double the store."""

import numpy as np

from tectum import Floats, kernel


@kernel
def round_in_place(values: Floats, step: float) -> None:
    """To multiples of `step`. If that is a power of two, the low bytes are 0 and compress away."""
    flat = values.reshape(-1)
    for i in range(len(flat)):
        flat[i] = np.float32(np.int32(np.rint(flat[i] / step))) * step  # an integer has no -0
