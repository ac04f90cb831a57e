"""What the channels share: their coarse grid, and whitening."""

import numpy as np
from numpy.typing import NDArray

from tectum import Map, Maps, resize

AT_ONCE = 4  # the most channels that OpenCV can shrink in one call


def grid_of(lab: Maps) -> tuple[int, int]:
    """Every channel gives its maps at a quarter of its input's size."""
    height, width = next(iter(lab.values())).shape
    return max(1, height // 4), max(1, width // 4)


def on_grid(lab: Maps, maps: Maps) -> Maps:
    return {name: resize(values, grid_of(lab)) for name, values in maps.items()}


def stacked(lab: Maps) -> NDArray[np.float32]:
    """(h, w, channels), less the first pixel, so that a flat picture is exactly 0."""
    return np.stack([values - values[0, 0] for values in lab.values()], axis=2)


def halved(stack: NDArray[np.float32]) -> NDArray[np.float32]:
    shape = tuple(max(1, side // 2) for side in stack.shape[:2])
    firsts = range(0, stack.shape[2], AT_ONCE)
    return np.dstack([resize(stack[..., first : first + AT_ONCE], shape) for first in firsts])


def whitened(rows: NDArray[np.float32], floor: float) -> Map:
    """Rows with no mean, no correlation and unit variance; variances under `floor` are noise."""
    sample = rows[:: 1 + len(rows) // 2000]
    mean = sample.mean(axis=0)
    centred = sample - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / len(sample))
    matrix = (axes / np.sqrt(variances.clip(min=0) + floor)) @ axes.T
    out = rows @ matrix
    out -= mean @ matrix
    return np.asarray(out, np.float32)
