"""A Gaussian of each feature at each place."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from tectum import Floats, kernel, node
from tectum.nodes.normality.grid import Sums
from tectum.nodes.normality.model import Estimator, NormalityModel


class _Gaussians(Estimator):
    terms = 3

    def terms_of(self, values: Floats) -> Floats:
        return _powers(values)

    def fit(self, sums: Sums) -> None:
        weight = sums[..., 0] + 1e-9
        self._mean = sums[..., 1] / weight
        variance = (sums[..., 2] / weight - self._mean**2).clip(0)
        variance += np.array([column.resolution for column in self.columns]) ** 2
        self._deviation = np.sqrt(variance)

    def judge(self, values: Floats, slots: NDArray[np.int64], out: Floats) -> None:
        standardise(values, slots, self._mean, self._deviation, self._deviation, out)


@kernel
def _powers(values: Floats) -> Floats:
    terms = np.zeros((len(values), 3 * values.shape[1]), np.float32)
    for n in range(len(values)):
        for k in range(values.shape[1]):
            if not np.isnan(values[n, k]):
                terms[n, 3 * k] = 1
                terms[n, 3 * k + 1] = values[n, k]
                terms[n, 3 * k + 2] = values[n, k] ** 2
    return terms


@kernel
def standardise(
    values: Floats, slots: NDArray[np.int64], usual: Sums, below: Sums, above: Sums, out: Floats
) -> None:
    for n in range(len(values)):
        for k in range(values.shape[1]):
            out[1, n, k] = usual[slots[n], k]
            gap = values[n, k] - usual[slots[n], k]
            if not np.isnan(gap):
                out[0, n, k] = gap / (above if gap > 0 else below)[slots[n], k]


@node("normality.gaussian")
class Gaussian(NormalityModel):
    """Score each feature by its distance from the mean of the other visitors at its place.

    Visitors are also scored by how few others came to their place or went their way, and by how
    few the camera has had: scarcity is 1 at `needed` visits, or at fewer in steady traffic.
    What was learned fades by 63% in `forget` seconds of footage.
    """

    estimator: ClassVar[type[Estimator]] = _Gaussians
