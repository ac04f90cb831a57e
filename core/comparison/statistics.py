"""Means with bootstrap intervals over the inputs, and a paired test of every two variants."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tectum.values.scores import Score

Numbers = NDArray[np.float64]

LEVEL = 0.05  # the chance of any false lead on one metric
ROUNDS = 1000
ROW_BUDGET = 20_000_000  # rows x rounds; hours of pooled frames get fewer rounds, down to 100
MOST_GROUPS = 200  # of inputs, each of which the jackknife leaves out in turn
ROUNDING = 1e-9  # differences under this share of the scores are none


class Difference(NamedTuple):
    """One variant minus another. The interval is 95%, and is not corrected."""

    value: float
    low: float
    high: float
    #: Corrected for the number of pairs.
    p: float

    @property
    def is_tie(self) -> bool:
        return not self.p <= LEVEL


@dataclass(frozen=True)
class Standing:
    """One variant on one metric. The interval is 95%."""

    mean: float
    low: float
    high: float
    lower_is_better: bool
    roc: Numbers | None
    best: bool
    #: A baseline is only a reference: it is never best, or tied.
    is_reference: bool
    #: By each variant that ranks before it: this one minus that.
    differences: Mapping[int, Difference]
    #: The inputs that have this metric, and how many it takes for any lead to show.
    inputs: int
    needed: int

    @property
    def from_best(self) -> Difference | None:
        return next(iter(self.differences.values()), None)

    @property
    def tied(self) -> bool:
        is_ranked = not self.is_reference and math.isfinite(self.mean)
        return is_ranked and self.from_best is not None and self.from_best.is_tie


class _Evidence:
    """One variant's rows, each with the place of its input."""

    def __init__(self, scores: Sequence[Score | None]) -> None:
        known = {place: score for place, score in enumerate(scores) if score}
        self.first = next(iter(known.values()))
        self.rows = np.concatenate([score.rows for score in known.values()])
        self._owners = np.repeat(list(known), [len(score.rows) for score in known.values()])
        self._count = len(scores)
        self.mean = self._measure(np.ones(self._count))

    def interval(self, seed: int) -> tuple[float, float]:
        random = np.random.default_rng(seed)
        rounds = min(ROUNDS, max(100, ROW_BUDGET // len(self.rows)))
        draws = (random.integers(self._count, size=self._count) for _ in range(rounds))
        sample = np.array([self._measure(np.bincount(d, minlength=self._count)) for d in draws])
        known = sample[np.isfinite(sample)]
        low, high = np.percentile(known, [2.5, 97.5]) if len(known) else (np.nan, np.nan)
        return float(low), float(high)

    def pseudo_values(self) -> Numbers:
        """Tukey's jackknife: what each input adds, even if pooled. To a mean, that is its score."""
        count = min(self._count, MOST_GROUPS)
        groups = np.arange(self._count) % count
        without = np.array([self._measure(groups != group) for group in range(count)])
        return np.asarray(count * self.mean - (count - 1) * without)

    def _measure(self, weights: NDArray[np.generic]) -> float:
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.first.measure(self.rows, weights[self._owners].astype(np.float64))


def standings(
    scores: Mapping[int, Iterable[Score | None]], seed: int, references: Collection[int] = ()
) -> dict[int, Standing]:
    """`scores` has, for each variant, one metric's score on each input, or None.

    The best comes first, and the references last.
    """
    is_scored = [any(own) for own in zip(*scores.values(), strict=True)]
    evidence = {v: _Evidence(list(compress(scores[v], is_scored))) for v in sorted(scores)}
    lower_is_better = next(iter(evidence.values())).first.lower_is_better
    sign = 1 if lower_is_better else -1
    means = {v: own.mean for v, own in evidence.items()}
    order = sorted(means, key=lambda v: (v in references, math.isnan(means[v]), sign * means[v]))
    ranked = [v for v in order if v not in references and math.isfinite(means[v])]
    values = {v: own.pseudo_values() for v, own in evidence.items()} if len(order) > 1 else {}
    pairs = list(combinations(ranked, 2))
    differences = paired_tests(means, values, pairs)
    for reference in (v for v in order if v in references and ranked):
        differences |= paired_tests(means, values, [(ranked[0], reference)])
    return {
        v: Standing(
            means[v],
            *evidence[v].interval(seed),
            lower_is_better,
            _roc(evidence[v]),
            v in ranked[:1],
            v in references,
            {other: differences[other, v] for other in ranked if (other, v) in differences},
            sum(is_scored),
            inputs_needed(len(pairs)),
        )
        for v in order
    }


def paired_tests(
    means: Mapping[int, float], values: Mapping[int, Numbers], pairs: Sequence[tuple[int, int]]
) -> dict[tuple[int, int], Difference]:
    """The second of each pair minus the first, by a paired t-test with Holm's correction.

    No p is less than the chance that all the differences which are not 0 have one sign. So a few
    inputs, or scores of 0 and 1, never look certain.
    """
    if not pairs:
        return {}
    from scipy.special import stdtr, stdtrit

    first, second = (np.array([values[v] for v in side]) for side in zip(*pairs, strict=True))
    gaps = np.array([means[b] - means[a] for a, b in pairs])
    count = first.shape[1]
    steps = second - first
    unequal = np.count_nonzero(abs(steps) > ROUNDING * (abs(first) + abs(second)), axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        errors = np.sqrt(steps.var(axis=1) / (count - 1))
        by_t = 2 * stdtr(count - 1, -abs(gaps) / errors)
    p = np.maximum(np.nan_to_num(by_t, nan=1), 2.0 ** (1 - unequal))
    order = np.argsort(p)
    p[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    margins = stdtrit(count - 1, 1 - LEVEL / 2) * errors
    rows = np.c_[gaps, gaps - margins, gaps + margins, p].tolist()
    return {pair: Difference(*row) for pair, row in zip(pairs, rows, strict=True)}


def inputs_needed(pairs: int) -> int:
    return 1 + math.ceil(math.log2(max(pairs, 1) / LEVEL))


def _roc(evidence: _Evidence) -> Numbers | None:
    curve = evidence.first.roc
    return curve(evidence.rows) if curve and math.isfinite(evidence.mean) else None
