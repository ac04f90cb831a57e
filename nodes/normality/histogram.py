"""A histogram of each feature at each place."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from tectum import Feature, Floats, kernel, node
from tectum.nodes.normality.gaussian import standardise
from tectum.nodes.normality.grid import Sums
from tectum.nodes.normality.model import Estimator, NormalityModel

BINS = 40
#: Each side's spread is read at this quantile, which a Gaussian has at this many deviations.
TAIL, TAIL_DEVIATIONS = 0.9, 1.2816


class _Histograms(Estimator):
    terms = 1 + BINS

    def __init__(self, columns: tuple[Feature, ...]) -> None:
        super().__init__(columns)
        self._low, high = np.array([column.span for column in columns]).T
        self._width = (high - self._low) / (BINS - 1)

    def terms_of(self, values: Floats) -> Floats:
        return _binned(values, self._low, self._width)

    def fit(self, sums: Sums) -> None:
        low, median, high = self._low + self._width * _quantiles(
            sums, np.array([1 - TAIL, 0.5, TAIL])
        )
        floor = np.array([column.resolution for column in self.columns])
        self._median = np.where(sums[..., 0] > 0, median, np.nan)
        self._below = np.hypot((median - low) / TAIL_DEVIATIONS, floor)
        self._above = np.hypot((high - median) / TAIL_DEVIATIONS, floor)

    def judge(self, values: Floats, slots: NDArray[np.int64], out: Floats) -> None:
        standardise(values, slots, self._median, self._below, self._above, out)


@kernel
def _binned(values: Floats, low: Sums, width: Sums) -> Floats:
    """Each value is shared between the two nearest bins."""
    terms = np.zeros((len(values), values.shape[1] * (1 + BINS)), np.float32)
    for n in range(len(values)):
        for k in range(values.shape[1]):
            if not np.isnan(values[n, k]):
                place = min(max((values[n, k] - low[k]) / width[k], 0), BINS - 1.001)
                first = k * (1 + BINS)
                terms[n, first] = 1
                terms[n, first + 1 + int(place)] = 1 - place % 1
                terms[n, first + 2 + int(place)] = place % 1
    return terms


@kernel
def _quantiles(sums: Sums, shares: Sums) -> Sums:
    """(shares, slots, columns), in bins."""
    out = np.zeros((len(shares), sums.shape[0], sums.shape[1]))
    for slot in range(sums.shape[0]):
        for k in range(sums.shape[1]):
            counts = sums[slot, k]
            below = 0.0
            found = 0
            for place in range(BINS):
                count = counts[1 + place]
                while found < len(shares) and below + count > shares[found] * counts[0]:
                    out[found, slot, k] = place - 0.5 + (shares[found] * counts[0] - below) / count
                    found += 1
                below += count
    return out


@node("normality.histogram")
class Histogram(NormalityModel):
    """Like `normality.gaussian`, but by the median, and with a spread for each side of it."""

    estimator: ClassVar[type[Estimator]] = _Histograms
