"""The brightness of one picture against another's."""

from typing import Any

import numpy as np

from tectum import Mask, kernel

GRID = 30  # points along each side at which the light is measured
BLACK = 8.0  # added to grey levels, so that noise in the dark is no change of light
LEAST_GAIN = 0.02  # a smaller change of brightness is left to a model's own running average


@kernel
def light_gain(grey: Any, reference: Any, covered: Mask) -> float:
    """The median brightness of a picture over the reference's, where no object covers that."""
    ratios = np.empty(GRID * GRID, np.float32)
    columns = (2 * np.arange(GRID) + 1) * grey.shape[1] // (2 * GRID)
    count = 0
    for i in range(GRID):
        y = (2 * i + 1) * grey.shape[0] // (2 * GRID)
        for x in columns:
            if not covered[y, x]:
                ratios[count] = (grey[y, x] + BLACK) / (reference[y, x] + BLACK)
                count += 1
    return float(np.median(ratios[:count])) if count > len(ratios) // 8 else 1.0


def relit(levels: Any, gain: float) -> Any:
    """Grey levels as they would be under `gain` times the light."""
    return np.clip((levels + BLACK) * gain - BLACK, 0, 255)


def gain_table(gain: float) -> Any:
    """`relit` for bytes, as a look-up table."""
    return np.rint(relit(np.arange(256), gain)).astype(np.uint8)
