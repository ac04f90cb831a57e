"""MOTA (Bernardin and Stiefelhagen 2008) and IDF1 (Ristani et al. 2016)."""

from collections import Counter
from dataclasses import field
from typing import NamedTuple

import numpy as np

from tectum import Fraction, Score, Tracks, Truth, node
from tectum.nodes.metric.ratios import ratio
from tectum.nodes.track.overlap import Table, best_pairs, iou


def overlaps_of(true: Tracks, found: Tracks) -> Table:
    return iou(*(np.ascontiguousarray(tracks.boxes, np.float64) for tracks in (true, found)))


class TrackScores(NamedTuple):
    mota: Score
    idf1: Score


@node("metric.tracking")
class Tracking:
    """MOTA and IDF1, where boxes match at an intersection over union of `overlap`."""

    overlap: Fraction = 0.5
    _partners: dict[int, int] = field(default_factory=dict, init=False)
    _together: Counter[tuple[int, int]] = field(default_factory=Counter, init=False)
    _counts: Counter[str] = field(default_factory=Counter, init=False)

    def __call__(self, tracks: Tracks, truth: Truth) -> None:
        if truth.tracks is None:
            return
        true, found = truth.tracks.ids.tolist(), tracks.ids.tolist()
        overlaps = overlaps_of(truth.tracks, tracks)
        near = np.argwhere(overlaps >= self.overlap).tolist()
        self._together.update((true[i], found[j]) for i, j in near)
        gains = np.where(overlaps >= self.overlap, overlaps + len(true), 0)  # most pairs first
        for i, j in near:  # a pair that still matches is kept
            if self._partners.get(true[i]) == found[j] and gains[i, j]:
                gains[i], gains[:, j] = 0, 0
                self._counts["pairs"] += 1
        for i, j in zip(*best_pairs(gains), strict=True):
            self._counts.update(pairs=1, switches=self._partners.get(true[i], found[j]) != found[j])
            self._partners[true[i]] = found[j]
        self._counts.update(true=len(true), found=len(found))

    def end_input(self) -> TrackScores:
        count = self._counts
        if not count:
            return TrackScores(Score.of(), Score.of())
        pairs = np.array(list(self._together), int).reshape(-1, 2)
        rows, columns = (np.unique(ids, return_inverse=True)[1] for ids in pairs.T)
        frames = np.zeros((rows.max(initial=0) + 1, columns.max(initial=0) + 1))
        frames[rows, columns] = list(self._together.values())
        return TrackScores(
            ratio(2 * count["pairs"] - count["found"] - count["switches"], count["true"]),
            ratio(2 * frames[best_pairs(frames)].sum(), count["true"] + count["found"]),
        )
