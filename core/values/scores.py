"""What a metric gives for one input."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]
#: The false positive rates at which ROC curves are given.
ROC_GRID = np.linspace(0, 1, 51) ** 2


def weighted_mean(rows: Table, weights: Table) -> float:
    return float(weights @ rows[:, 0] / weights.sum())


@dataclass(frozen=True, eq=False)
class Score:
    """Rows of evidence. Those of many inputs are stacked, and `measure` makes one number of them.

    A bootstrap gives each row the number of times that its input was drawn, as its weight.
    """

    rows: Table
    measure: Callable[[Table, Table], float] = weighted_mean
    lower_is_better: bool = False
    #: The true positive rates at ROC_GRID, from the stacked rows.
    roc: Callable[[Table], Table] | None = None

    @classmethod
    def of(cls, value: float = math.nan, *, lower_is_better: bool = False) -> Self:
        """A number to be averaged over inputs. NaN says that the metric does not apply."""
        return cls(
            np.array([[value]] if math.isfinite(value) else []), weighted_mean, lower_is_better
        )

    @property
    def value(self) -> float:
        return self.measure(self.rows, np.ones(len(self.rows))) if len(self.rows) else math.nan
