"""The region-based and track-based detection criteria (Ramachandra and Jones 2020)."""

import math
from collections import Counter, defaultdict
from dataclasses import field
from typing import NamedTuple

import cv2
import numpy as np

from tectum import Clock, Count, Event, Events, Fraction, Map, Score, Truth, node
from tectum.nodes.metric.components import LEVELS, Counts, match_levels
from tectum.nodes.metric.true_regions import RegionReader, TrueRegions, sampled
from tectum.nodes.track.overlap import Table, iou


class RegionScores(NamedTuple):
    rbdc: Score
    tbdc: Score


class _Sweep(NamedTuple):
    """What is detected at each of some thresholds, which fall."""

    thresholds: Table
    false: Counts
    #: By track: how many of its regions.
    found: dict[int, Counts]


@node("metric.regions")
class RegionCriteria:
    """RBDC and TBDC: the shares of abnormal regions and tracks found, at 0 to 1 false a frame.

    A region is found by a detected one with an intersection over union of `overlap`, and a track
    if `share` of its regions are. The detected regions are a Map's connected parts at each of 255
    thresholds, at a longest side of `side`. A graph with no Map has the boxes of its Events.
    """

    overlap: Fraction = 0.1
    share: Fraction = 0.1
    side: Count = 128
    _reader: RegionReader = field(default_factory=RegionReader, init=False)
    _times: list[float] = field(default_factory=list, init=False)
    #: By track: how many regions it has.
    _lengths: Counter[int] = field(default_factory=Counter, init=False)
    _swept: _Sweep | None = field(default=None, init=False)
    _events: list[Event] = field(default_factory=list, init=False)
    _regions: list[TrueRegions] = field(default_factory=list, init=False)

    def __call__(
        self, values: Map | None, events: Events | None, truth: Truth, clock: Clock
    ) -> None:
        self._events += events or ()
        if truth.abnormal is None or (truth.mask is None and truth.tracks is None):
            return
        regions = self._reader.read(truth)
        self._times.append(clock.time)
        self._lengths.update(regions.tracks)
        if values is None:
            self._regions.append(regions._replace(labels=None))
        else:
            self._sweep_map(values, regions)

    def end_input(self) -> RegionScores:
        if not self._times:
            return RegionScores(Score.of(), Score.of())
        sweep = self._swept or self._sweep_events()
        regions = np.zeros_like(sweep.false)
        tracks = np.zeros_like(sweep.false)
        for track, found in sweep.found.items():
            regions += found
            tracks += (found > 0) & (found / self._lengths[track] >= self.share)
        return RegionScores(
            self._score(sweep, regions, self._lengths.total()),
            self._score(sweep, tracks, len(self._lengths)),
        )

    def _sweep_map(self, values: Map, regions: TrueRegions) -> None:
        if self._swept is None:
            self._swept = _empty_sweep(np.arange(LEVELS - 1, 0, -1) / (LEVELS - 1))
        scale = min(1, self.side / max(values.shape))
        shape = tuple(max(1, round(length * scale)) for length in values.shape)
        levels = np.asarray(cv2.convertScaleAbs(sampled(values, shape), alpha=LEVELS - 1), np.uint8)
        order = np.argsort(~levels, axis=None, kind="stable")[: np.count_nonzero(levels)]
        counts = match_levels(levels, order, regions.pixels(shape), float(self.overlap))
        self._swept.false[:] += counts[:, -1]
        for column, track in enumerate(regions.tracks):
            self._swept.found[track] += counts[:, column] > 0

    def _sweep_events(self) -> _Sweep:
        events = sorted(self._events, key=lambda event: -event.score)
        sweep = _empty_sweep(np.array([event.score for event in events], np.float64))
        times = np.array(self._times)
        taken = set()
        for rank, event in enumerate(events):
            frames = np.flatnonzero((times >= event.start) & (times <= event.end))
            for frame, box in zip(frames.tolist(), _boxes(event, times[frames]), strict=True):
                true = self._regions[frame]
                hits = np.flatnonzero(iou(box[None], true.boxes) >= self.overlap).tolist()
                sweep.false[rank] += not hits
                for hit in hits:
                    sweep.found[true.tracks[hit]][rank] += (frame, hit) not in taken
                    taken.add((frame, hit))
        found = {track: counts.cumsum() for track, counts in sweep.found.items()}
        return _Sweep(sweep.thresholds, sweep.false.cumsum(), found)

    def _score(self, sweep: _Sweep, found: Counts, true: int) -> Score:
        """Rows of: a threshold, the false and true detections that it adds, frames, true ones."""
        rows = np.zeros((len(found) + 1, 5))
        rows[0] = math.inf, 0, 0, len(self._times), true
        rows[1:, 0] = sweep.thresholds
        rows[1:, 1:3] = np.diff([sweep.false, found], prepend=0).T
        return Score(rows[rows[:, 1:].any(axis=1)], _area)


def _empty_sweep(thresholds: Table) -> _Sweep:
    zeros = np.zeros(len(thresholds), np.int64)
    return _Sweep(thresholds, zeros.copy(), defaultdict(zeros.copy))


def _boxes(event: Event, times: Table) -> Table:
    """Between the points of its path, an event's box moves evenly."""
    when, boxes = zip(*event.path or [(event.start, event.box)], strict=True)
    return np.column_stack([np.interp(times, when, edge) for edge in zip(*boxes, strict=True)])


def _area(rows: Table, weights: Table) -> float:
    """Under the detection rate, from 0 to 1 false regions a frame.

    Regions merge as the threshold falls, so both rates can fall too. The curve has the best
    detection rate that is reached with no more false regions than that.
    """
    frames, true = weights @ rows[:, 3:]
    if not true:
        return math.nan
    steps = np.unique(-rows[:, 0], return_inverse=True)[1]
    false, found = (np.bincount(steps, weights * rows[:, column]).cumsum() for column in (1, 2))
    order = np.lexsort((found, false))
    rates = false[order] / frames
    best = np.maximum.accumulate(found[order]) / true
    within = rates <= 1
    return float(np.trapezoid([*best[within], np.interp(1, rates, best)], [*rates[within], 1]))
