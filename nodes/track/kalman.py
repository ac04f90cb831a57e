"""Our own tracker: a Kalman filter for each object, and optimal assignment."""

from dataclasses import field

import numpy as np
from numpy.typing import NDArray

from tectum import Boxes, Clock, Fraction, NonNegative, Seconds, Tracks, kernel, node
from tectum.nodes.track.association import affinity, join_fragments, merges
from tectum.nodes.track.overlap import Table, best_pairs

# A track's fields. Variances are in units of the object's size, so both axes share them.
X, Y, W, H, VX, VY, PP, PV, VV, ID, AGE, UNSEEN, APART, MERGED = range(14)
ACCELERATION = 0.6  # the growth of the velocity's variance in a second
JITTER = 0.13  # the standard deviation of a box's centre, at ten frames a second
SIZE_TIME = 0.5  # seconds over which the size is averaged
BROKEN = 0.3  # seconds for which an object may be in pieces; after that they are several


@node("track.kalman")
class Kalman:
    """Follow boxes through merges, splits, short occlusions and stops.

    A box of `min_score` starts a track, which is reported once it has lasted `confirm` seconds.
    One that is not seen is reported where it should be for `coast` seconds, and keeps its identity
    for `patience`. Objects that merge into one box keep their sizes and share it.
    """

    min_score: Fraction = 0.7
    confirm: NonNegative = 0.15
    coast: NonNegative = 0.45
    patience: Seconds = 2.0
    _tracks: Table = field(default_factory=lambda: np.zeros((0, MERGED + 1)), init=False)
    _count: int = field(default=0, init=False)

    def __call__(self, boxes: Boxes, clock: Clock) -> Tracks:
        tracks = self._tracks[self._tracks[:, UNSEEN] + clock.dt <= self.patience]
        expected = _predict(tracks, clock.dt)
        settled = (tracks[:, ID] > 0) & (tracks[:, UNSEEN] <= clock.dt + self.coast)
        whole = settled & (tracks[:, APART] < BROKEN)
        found, scores, joined = join_fragments(
            _table(boxes.boxes), _table(boxes.scores), expected, whole
        )
        tracks[:, APART] = (tracks[:, APART] + clock.dt * np.where(joined, 1, -0.25)).clip(0)

        gains = affinity(expected, np.sqrt(tracks[:, PP]), found)
        rows, columns = best_pairs(gains * np.where(settled, 1, 0.7)[:, None])
        partner = np.full(len(tracks), -1)
        partner[rows] = columns
        host = merges(expected, settled, found, partner)
        _correct(tracks, expected, found, partner, host, clock.dt)

        fresh = scores >= self.min_score
        fresh[columns] = fresh[host[host >= 0]] = False
        alive = ((tracks[:, ID] > 0) | (tracks[:, UNSEEN] == 0)) & (
            tracks[:, MERGED] < self.patience
        )
        self._tracks = np.concatenate([tracks[alive], _start(found[fresh])])
        return self._report(self._tracks, at_start=clock.time < self.confirm)

    def _report(self, tracks: Table, *, at_start: bool) -> Tracks:
        new = np.flatnonzero((tracks[:, ID] == 0) & ((tracks[:, AGE] >= self.confirm) | at_start))
        tracks[new, ID] = self._count + 1 + np.arange(len(new))
        self._count += len(new)
        corners = _corners(tracks)
        inside = ((corners > 0) & (corners < 1)).all(axis=1)  # else it has most likely left
        grace = inside * np.minimum(self.coast, tracks[:, AGE] / 4)
        shown = (tracks[:, ID] > 0) & (tracks[:, UNSEEN] <= grace)
        return Tracks(
            tracks[shown, ID].astype(np.int64), corners[shown], tracks[shown, VX : VY + 1]
        )


def _table(values: NDArray[np.float64]) -> Table:
    return np.ascontiguousarray(values, np.float64)


@kernel
def _corners(tracks: Table) -> Table:
    out = np.empty((len(tracks), 4))
    for i in range(len(tracks)):
        for axis in range(2):
            out[i, axis] = tracks[i, X + axis] - tracks[i, W + axis] / 2
            out[i, axis + 2] = tracks[i, X + axis] + tracks[i, W + axis] / 2
    return out


def _start(boxes: Table) -> Table:
    tracks = np.zeros((len(boxes), MERGED + 1))
    tracks[:, X : Y + 1] = (boxes[:, :2] + boxes[:, 2:]) / 2
    tracks[:, W : H + 1] = np.maximum(boxes[:, 2:] - boxes[:, :2], 1e-6)
    tracks[:, PP], tracks[:, VV] = JITTER**2, 25.0
    return tracks


@kernel
def _predict(tracks: Table, dt: float) -> Table:
    """Constant velocity, with white noise in the acceleration."""
    for t in tracks:
        t[X] += t[VX] * dt
        t[Y] += t[VY] * dt
        noise = ACCELERATION * dt
        t[PP] += dt * (2 * t[PV] + dt * t[VV]) + noise * dt * dt / 3
        t[PV] += dt * t[VV] + noise * dt / 2
        t[VV] += noise
        t[AGE] += dt
        t[UNSEEN] += dt
    return _corners(tracks)


@kernel
def _correct(
    tracks: Table,
    expected: Table,
    found: Table,
    partner: NDArray[np.int64],
    host: NDArray[np.int64],
    dt: float,
) -> None:
    for i in range(len(tracks)):
        t, j = tracks[i], host[i] if host[i] >= 0 else partner[i]
        if j < 0:
            continue
        noise = (JITTER * (2 if host[i] >= 0 else 1)) ** 2 * 0.1 / min(dt, 0.1)
        gain, speed_gain = t[PP] / (t[PP] + noise), t[PV] / (t[PP] + noise)
        for axis in range(2):
            low, high = found[j, axis], found[j, axis + 2]
            if host[i] >= 0:
                gap = _within_group(expected, host, i, axis, low, high)
            else:
                gap = (low + high) / 2 - t[X + axis]
                cut = low < 0.005 or high > 0.995  # by the frame: it grows as it enters
                share = 1.0 if cut else max(1 - np.exp(-dt / SIZE_TIME), dt / (t[AGE] + dt))
                t[W + axis] += share * (max(high - low, 1e-6) - t[W + axis])
            t[X + axis] += gain * gap
            t[VX + axis] += speed_gain * gap
        t[VV] -= speed_gain * t[PV]
        t[PP], t[PV] = (1 - gain) * t[PP], (1 - gain) * t[PV]
        t[UNSEEN] = 0
        # A box with no room for two holds one object: the track without a claim to it runs out.
        tight = found[j, 2] - found[j, 0] < 1.3 * t[W] and found[j, 3] - found[j, 1] < 1.3 * t[H]
        hidden = tight and partner[i] < 0
        t[MERGED] = t[MERGED] + dt if hidden else 0.0


@kernel
def _within_group(
    expected: Table, host: NDArray[np.int64], i: int, axis: int, low: float, high: float
) -> float:
    """How far a member is from its place: the outermost ones touch the edges of the group's box."""
    first = last = True
    for k in range(len(host)):
        if host[k] == host[i]:
            first &= expected[k, axis] >= expected[i, axis]
            last &= expected[k, axis + 2] <= expected[i, axis + 2]
    before, after = low - expected[i, axis], high - expected[i, axis + 2]
    if first != last:
        return float(before if first else after)
    return float((before + after) / 2 if first else max(before, 0.0) + min(after, 0.0))
