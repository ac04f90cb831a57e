"""Scores that are a ratio of counts, summed over the inputs."""

import math

import numpy as np
from numpy.typing import NDArray

from tectum import Score


def ratio(part: float, whole: float) -> Score:
    return Score(np.array([[part, whole]], np.float64), _pooled)


def _pooled(rows: NDArray[np.float64], weights: NDArray[np.float64]) -> float:
    part, whole = weights @ rows
    return float(part / whole) if whole else math.nan
