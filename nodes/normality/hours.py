"""At which hours of the day a camera has visitors."""

from dataclasses import field
from datetime import datetime

import numpy as np

from tectum import Clock, Feature, Features, FeatureTables, Memory, Positive, Scores, node
from tectum.nodes.normality.grid import ALL_FOLDS, Sums, folds_of, of_others
from tectum.nodes.normality.visitors import scores_for, visitor_rows

COLUMNS = (Feature("hour", resolution=1.0, span=(0.0, 24.0)),)
NO_SCORES = Scores.empty("time", COLUMNS)
BINS = 96  # in a day
REACH = 4  # bins to each side that count as the same time of day: an hour
DATES = 64  # that are remembered; a date takes the place of the one this many days from it
FEWEST_DAYS = 3  # with footage, before any hour is unusual

_APART = abs(np.arange(BINS)[:, None] - np.arange(BINS))
_NEARBY = (np.minimum(_APART, BINS - _APART) <= REACH).astype(np.float64)


@node("normality.hours")
class Hours:
    """Score each visitor by how few others came within an hour of its time of day.

    A day counts 63% less for every `days` between it and the visit. Footage with no date has no
    such score.
    """

    memory: Memory
    days: Positive = 28.0
    _dates: Sums = field(init=False)  # the ordinal of each day that has footage, or 0
    _counts: Sums = field(init=False)  # (DATES, folds, BINS)
    #: The date and bin that were last fitted; and by fold: deviation, others nearby, and days.
    _fitted: tuple[int, int] = field(default=(0, 0), init=False)
    _by_fold: Sums = field(init=False)
    _noted: float = field(default=-np.inf, init=False)

    def __post_init__(self) -> None:
        store = self.memory.clone(frozen=False) if self.memory.frozen else self.memory
        self._dates = store.array("dates", (DATES,))
        self._counts = store.array("counts", (DATES, ALL_FOLDS, BINS))

    def __call__(self, features: FeatureTables, clock: Clock) -> Scores:
        rows = visitor_rows(features) if clock.recording.started else None
        scores = self._judge(rows, clock.wall_clock) if rows else NO_SCORES
        self.learn_only(features, clock)
        return scores

    def learn_only(self, features: FeatureTables, clock: Clock) -> None:
        if self.memory.frozen or clock.recording.started is None:
            return
        rows = visitor_rows(features)
        if (
            rows is None and clock.time < self._noted + 60
        ):  # to note the date, once a minute will do
            return
        self._noted = clock.time
        date, place = _date_and_bin(clock.wall_clock)
        day = date % DATES
        if self._dates[day] != date:
            self._dates[day] = date
            self._counts[day] = 0
        if rows and rows.visits is not None and rows.visits.any():
            np.add.at(self._counts[day, :, place], folds_of(rows.ids), rows.visits)

    def _judge(self, rows: Features, now: datetime | None) -> Scores:
        assert now is not None
        if (moment := _date_and_bin(now)) != self._fitted:
            self._fitted = moment
            self._by_fold = self._fit(*moment)
        hours = np.full(len(rows), now.hour + now.minute / 60)
        return scores_for(rows, NO_SCORES, hours, *self._by_fold[:, folds_of(rows.ids)])

    def _fit(self, date: int, place: int) -> Sums:
        """z = sqrt(2 ln((m + 1) / (n + 1))): where a Gaussian has this share of its peak."""
        weights = np.exp(-abs(self._dates - date) / self.days) * (self._dates > 0)
        counts = np.tensordot(weights, self._counts, 1)
        nearby = of_others(counts) @ _NEARBY[place]
        days = np.count_nonzero(weights)
        expected = 0.0
        if days >= FEWEST_DAYS and (visits := counts.sum(axis=0)).any():
            typical = np.quantile(visits @ _NEARBY, 0.5, weights=visits, method="inverted_cdf")
            expected = min(weights.sum(), float(typical))
        deviations = np.sqrt(2 * np.log((expected + 1) / (nearby + 1)).clip(0))
        return np.array([deviations, nearby, np.full(ALL_FOLDS, days)], np.float32)


def _date_and_bin(now: datetime | None) -> tuple[int, int]:
    assert now is not None
    return now.toordinal(), (now.hour * 60 + now.minute) * BINS // (24 * 60)
