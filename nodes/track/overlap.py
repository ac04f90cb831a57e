"""How much boxes overlap, and the best way to pair them."""

import numpy as np
from numpy.typing import NDArray

from tectum import kernel

Table = NDArray[np.float64]


@kernel
def intersection(a: Table, b: Table) -> float:
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    return float(max(width, 0.0) * max(height, 0.0))


@kernel
def fit(a: Table, b: Table) -> float:
    """Intersection over union."""
    both = intersection(a, b)
    return both / max(intersection(a, a) + intersection(b, b) - both, 1e-18)


@kernel
def iou(first: Table, second: Table) -> Table:
    """The fit of each box of the first with each of the second."""
    out = np.zeros((len(first), len(second)))
    for i in range(len(first)):
        for j in range(len(second)):
            out[i, j] = fit(first[i], second[j])
    return out


def best_pairs(gains: Table) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns whose pairing gains most in all. A gain of 0 is no pair."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(gains, maximize=True)
    real = gains[rows, columns] > 0
    return rows[real], columns[real]
