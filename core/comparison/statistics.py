"""Means with bootstrap intervals over the inputs, and paired differences from the best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tectum.values.scores import Score

ROUNDS = 1000
ROW_BUDGET = 20_000_000  # rows x rounds; hours of pooled frames get fewer rounds, down to 100


@dataclass(frozen=True)
class Standing:
    """One variant on one metric. Intervals are 95%."""

    mean: float
    low: float
    high: float
    #: This variant minus the best one, over the same draws of inputs.
    gap: float
    gap_low: float
    gap_high: float
    best: bool
    roc: NDArray[np.float64] | None

    @property
    def tied(self) -> bool:
        return not self.best and self.gap_low <= 0 <= self.gap_high


def standings(scores: Mapping[int, Sequence[Score | None]], seed: int) -> dict[int, Standing]:
    """`scores` has, for each variant, one metric's score on each input, or None. Best first."""
    count = len(next(iter(scores.values())))
    size = max(sum(len(score.rows) for score in row if score) for row in scores.values())
    rounds = min(ROUNDS, max(100, ROW_BUDGET // size))
    means, samples, curves = {}, {}, {}
    for variant, row in scores.items():
        known = {index: score for index, score in enumerate(row) if score}
        first, rows = next(iter(known.values())), np.concatenate([s.rows for s in known.values()])
        owners = np.repeat(list(known), [len(score.rows) for score in known.values()])
        random = np.random.default_rng(seed)  # the same draws for each variant make them paired
        draws = (
            np.bincount(random.integers(count, size=count), minlength=count) for _ in range(rounds)
        )
        with np.errstate(invalid="ignore"):
            samples[variant] = np.array([first.measure(rows, 1.0 * draw[owners]) for draw in draws])
        means[variant] = first.measure(rows, np.ones(len(rows)))
        curves[variant] = first.roc(rows) if first.roc else None
    sign = 1 if first.lower_is_better else -1
    order = sorted(means, key=lambda v: (np.isnan(means[v]), sign * means[v]))
    return {
        v: Standing(
            means[v],
            *_interval(samples[v]),
            means[v] - means[order[0]],
            *_interval(samples[v] - samples[order[0]]),
            v == order[0] and bool(np.isfinite(means[v])),
            curves[v],
        )
        for v in order
    }


def _interval(sample: NDArray[np.float64]) -> tuple[float, float]:
    known = sample[np.isfinite(sample)]
    low, high = np.percentile(known, [2.5, 97.5]) if len(known) else (np.nan, np.nan)
    return float(low), float(high)
