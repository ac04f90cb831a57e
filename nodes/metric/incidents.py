"""How well a scan of a camera's clips reports their incidents and their visitors."""

from collections.abc import Sequence
from dataclasses import field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from tectum import (
    Box,
    ClipLabels,
    Clock,
    Count,
    Event,
    Events,
    Fraction,
    NonNegative,
    Positive,
    Score,
    Truth,
    Visit,
    Visits,
    node,
)
from tectum.nodes.track.overlap import Table, intersection

#: Seconds before and after its path for which a visit still has its first or last box.
PATH_SLACK = 0.5


class IncidentScores(NamedTuple):
    found: Score
    first: Score
    pieces: Score
    flagged: Score
    empty: Score


@node("metric.incidents")
class Incidents:
    """Whether each incident is reported once and first, and how much else is.

    An event is on an incident if at least half of it lies within that, give or take `slack`
    seconds. `found` is the share of incidents with such an event, `pieces` their number on one
    that was found, and `first` whether the clip's best event is one. `flagged` is the share of a
    busy clip that events cover, and `empty` counts the events and visits where nobody comes.
    """

    slack: NonNegative = 3.0
    _labels: ClipLabels | None = field(default=None, init=False)
    _events: list[Event] = field(default_factory=list, init=False)
    _visits: int = field(default=0, init=False)
    _times: list[float] = field(default_factory=list, init=False)

    def __call__(
        self, events: Events, truth: Truth, clock: Clock, visits: Visits | None = None
    ) -> None:
        self._labels = truth.clip
        self._events += events
        self._visits += len(visits or ())
        self._times.append(clock.time)

    def end_input(self) -> IncidentScores:
        scores = IncidentScores(*[Score.of()] * len(IncidentScores._fields))
        if self._labels is None:
            return scores
        if self._labels.incidents:
            return self._on_incidents(self._labels.incidents, scores)
        if self._labels.kind == "busy" and len(self._times) > 1:
            seconds = self._times[-1] - self._times[0] + np.median(np.diff(self._times))
            share = _covered_seconds(self._events) / float(seconds)
            return scores._replace(flagged=Score.of(share, lower_is_better=True))
        if self._labels.kind == "empty":
            count = np.array([[len(self._events) + self._visits]], np.float64)
            return scores._replace(empty=Score(count, _total, lower_is_better=True))
        return scores

    def _on_incidents(
        self, incidents: Sequence[tuple[float, float]], scores: IncidentScores
    ) -> IncidentScores:
        hits = [[e for e in self._events if self._is_on(e, *span)] for span in incidents]
        best = max(self._events, key=lambda event: event.score, default=None)
        pieces = [len(events) for events in hits if events]
        return scores._replace(
            found=Score.of(len(pieces) / len(incidents)),
            first=Score.of(float(any(best in events for events in hits))),
            pieces=Score.of(fmean(pieces), lower_is_better=True) if pieces else Score.of(),
        )

    def _is_on(self, event: Event, start: float, end: float) -> bool:
        within = min(event.end, end + self.slack) - max(event.start, start - self.slack)
        return 2 * within >= event.end - event.start


def _total(rows: Table, weights: Table) -> float:
    return float(weights @ rows[:, 0])


def _covered_seconds(events: Sequence[Event]) -> float:
    starts, ends = np.sort(np.reshape([(e.start, e.end) for e in events], (-1, 2)), axis=0).T
    overlaps = (ends[:-1] - starts[1:]).clip(0)
    return float((ends - starts).sum() - overlaps.sum())


@node("metric.seen")
class Seen:
    """The share of a clip's sightings that some visit's box is on just then.

    The box must hold `cover` of the sighting, and be at most `largest` times as large. A clip with
    under `fewest` sightings is not scored.
    """

    cover: Fraction = 0.3
    largest: Positive = 12.0
    fewest: Count = 3
    _labels: ClipLabels | None = field(default=None, init=False)
    _visits: list[Visit] = field(default_factory=list, init=False)

    def __call__(self, visits: Visits, truth: Truth) -> None:
        self._labels = truth.clip
        self._visits += visits

    def end_input(self) -> Score:
        if self._labels is None or len(self._labels.sightings) < self.fewest:
            return Score.of()
        return Score.of(fmean(self._is_seen(*sighting) for sighting in self._labels.sightings))

    def _is_seen(self, time: float, place: Box) -> bool:
        true = np.array(place, np.float64)
        area = intersection(true, true)
        return any(
            intersection(box, true) >= self.cover * area
            and intersection(box, box) <= self.largest * area
            for visit in self._visits
            if (box := _box_at(visit, time)) is not None
        )


def _box_at(visit: Visit, time: float) -> Table | None:
    path = visit.path
    if not path or not path[0][0] - PATH_SLACK <= time <= path[-1][0] + PATH_SLACK:
        return None
    times, boxes = zip(*path, strict=True)
    return np.array([np.interp(time, times, edge) for edge in np.transpose(boxes)])
