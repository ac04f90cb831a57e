"""How well scores and events find the abnormal frames."""

import math
from collections import Counter
from dataclasses import field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tectum import ROC_GRID, Clock, Event, Events, Score, Truth, node
from tectum.nodes.metric.ratios import ratio

Table = NDArray[np.float64]


class FrameScores(NamedTuple):
    frame_auc: Score
    eer: Score
    frame_ap: Score


@node("metric.frames")
class Frames:
    """The area under the ROC curve, equal error rate and average precision, over all frames."""

    _seen: Counter[tuple[float, bool]] = field(default_factory=Counter, init=False)

    def __call__(self, score: float, truth: Truth) -> None:
        if truth.abnormal is not None:
            self._seen[score, truth.abnormal] += 1

    def end_input(self) -> FrameScores:
        rows = np.array([(*key, count) for key, count in self._seen.items()], np.float64)
        return FrameScores(
            Score(rows, _area, roc=_on_grid),
            Score(rows, _equal_error, True),
            Score(rows, _average_precision),
        )


def _positives(rows: Table, weights: Table) -> tuple[Table, Table]:
    """False and true positives as the threshold falls, from rows of (score, abnormal, count)."""
    levels, counts = np.unique(-rows[:, 0], return_inverse=True)[1], weights * rows[:, 2]
    false, true = (
        np.r_[0, np.bincount(levels, counts * (rows[:, 1] == k)).cumsum()] for k in (0, 1)
    )
    return false, true


def _average_precision(rows: Table, weights: Table) -> float:
    false, true = _positives(rows, weights)
    precision = true[1:] / np.maximum(true + false, 1)[1:]
    return float(np.diff(true) @ precision / true[-1]) if true[-1] else math.nan


def _curve(rows: Table, weights: Table) -> tuple[Table, Table] | None:
    """False and true positive rates."""
    false, true = _positives(rows, weights)
    return (false / false[-1], true / true[-1]) if false[-1] and true[-1] else None


def _area(rows: Table, weights: Table) -> float:
    curve = _curve(rows, weights)
    return float(np.trapezoid(curve[1], curve[0])) if curve else math.nan


def _equal_error(rows: Table, weights: Table) -> float:
    curve = _curve(rows, weights)
    return float(np.interp(1, curve[0] + curve[1], curve[0])) if curve else math.nan


def _on_grid(rows: Table) -> Any:
    return np.interp(ROC_GRID, *_curve(rows, np.ones(len(rows))) or ([0, 1], [0, 1]))


class EventScores(NamedTuple):
    event_recall: Score
    event_precision: Score


@node("metric.events")
class EventOverlap:
    """The share of abnormal ranges that some event meets, and of events that meet some range."""

    _events: list[Event] = field(default_factory=list, init=False)
    _ranges: list[list[float]] = field(default_factory=list, init=False)
    _abnormal: bool | None = field(default=None, init=False)

    def __call__(self, events: Events, truth: Truth, clock: Clock) -> None:
        self._events += events
        if truth.abnormal:
            if not self._abnormal:
                self._ranges.append([clock.time, clock.time])
            self._ranges[-1][1] = clock.time
        self._abnormal = truth.abnormal

    def end_input(self) -> EventScores:
        if self._abnormal is None:
            return EventScores(Score.of(), Score.of())
        met = np.array(
            [
                [e.start <= last and first <= e.end for first, last in self._ranges]
                for e in self._events
            ]
        ).reshape(len(self._events), len(self._ranges))
        return EventScores(
            ratio(int(met.any(axis=0).sum()), len(self._ranges)),
            ratio(int(met.any(axis=1).sum()), len(met)),
        )
