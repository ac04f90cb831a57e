"""Higher order tracking accuracy (Luiten et al. 2021), as TrackEval computes it."""

from collections import Counter
from dataclasses import field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tectum import Score, Tracks, Truth, node
from tectum.nodes.metric.tracking import overlaps_of
from tectum.nodes.track.overlap import Table, best_pairs

#: The overlaps at which boxes match, less a rounding error. Each score is a mean over them.
THRESHOLDS = np.arange(1, 20) / 20 - np.finfo(float).eps


class HotaScores(NamedTuple):
    hota: Score
    det_a: Score
    ass_a: Score


class _Overlaps(NamedTuple):
    """The true and the found boxes that touch in one frame, with an entry for each such pair."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    iou: Table


@node("metric.hota")
class Hota:
    """HOTA, and its two parts: the accuracy of detection, DetA, and of association, AssA."""

    _frames: list[_Overlaps] = field(default_factory=list, init=False)
    #: For each entry of `_frames`: the two identities, and its share of their boxes' overlaps.
    _pairs: list[NDArray[np.int64]] = field(default_factory=list, init=False)
    _shares: list[Table] = field(default_factory=list, init=False)
    #: By identity: the frames that it is in.
    _true: Counter[int] = field(default_factory=Counter, init=False)
    _found: Counter[int] = field(default_factory=Counter, init=False)
    _applies: bool = field(default=False, init=False)

    def __call__(self, tracks: Tracks, truth: Truth) -> None:
        if truth.tracks is None:
            return
        self._applies = True
        self._true.update(truth.tracks.ids.tolist())
        self._found.update(tracks.ids.tolist())
        overlaps = overlaps_of(truth.tracks, tracks)
        rows, columns = overlaps.nonzero()
        if len(rows):
            iou = overlaps[rows, columns]
            rivals = np.bincount(rows, iou)[rows] + np.bincount(columns, iou)[columns] - iou
            self._frames.append(_Overlaps(rows, columns, iou))
            self._pairs.append(np.array([truth.tracks.ids[rows], tracks.ids[columns]]))
            self._shares.append(iou / rivals)

    def end_input(self) -> HotaScores:
        if not self._applies:
            return HotaScores(Score.of(), Score.of(), Score.of())
        boxes = self._true.total() + self._found.total()
        sums = self._matches() if self._frames else np.zeros(2 * len(THRESHOLDS))
        rows = np.array([[boxes, *sums]], np.float64)
        return HotaScores(Score(rows, _hota), Score(rows, _det_a), Score(rows, _ass_a))

    def _matches(self) -> Table:
        """At each threshold, the number of matches; then at each, their summed association."""
        identities, pair = np.unique(np.hstack(self._pairs), axis=1, return_inverse=True)
        pair = pair.ravel()
        lengths = np.array([self._true[a] + self._found[b] for a, b in identities.T.tolist()])
        together = np.bincount(pair, np.concatenate(self._shares))
        alignment = (together / (lengths - together))[pair]
        ends = np.cumsum([len(frame.iou) for frame in self._frames])[:-1]
        matched = np.concatenate(list(map(_matched, self._frames, np.split(alignment, ends))))
        iou = np.concatenate([frame.iou for frame in self._frames])
        counts = np.array(
            [np.bincount(pair[matched & (iou >= t)], minlength=len(lengths)) for t in THRESHOLDS]
        )
        return np.concatenate([counts.sum(axis=1), (counts**2 / (lengths - counts)).sum(axis=1)])


def _matched(frame: _Overlaps, alignment: Table) -> NDArray[np.bool_]:
    """Which of a frame's pairs are in the assignment that favours well-aligned identities."""
    gains = np.zeros((frame.rows[-1] + 1, frame.columns.max() + 1))
    gains[frame.rows, frame.columns] = alignment * frame.iou
    chosen = np.zeros(gains.shape, bool)
    chosen[best_pairs(gains)] = True
    return chosen[frame.rows, frame.columns]


def _pooled(rows: Table, weights: Table) -> tuple[Table, Table]:
    """DetA and AssA at each threshold."""
    totals = weights @ rows
    matches, association = totals[1:].reshape(2, -1)
    det_a = matches / np.maximum(1, totals[0] - matches)
    ass_a = association / np.maximum(1, matches)
    return det_a, ass_a


def _hota(rows: Table, weights: Table) -> float:
    det_a, ass_a = _pooled(rows, weights)
    return float(np.sqrt(det_a * ass_a).mean())


def _det_a(rows: Table, weights: Table) -> float:
    return float(_pooled(rows, weights)[0].mean())


def _ass_a(rows: Table, weights: Table) -> float:
    return float(_pooled(rows, weights)[1].mean())
