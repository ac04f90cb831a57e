"""Our own tracker: a Kalman filter for each object, and optimal assignment."""

from dataclasses import field

import numpy as np
from numpy.typing import NDArray

from tectum import Boxes, Clock, Fraction, NonNegative, Seconds, Tracks, kernel, node
from tectum.nodes.track.association import affinity, join_fragments, merges
from tectum.nodes.track.overlap import Table, best_pairs

Flags = NDArray[np.bool_]

# A track's fields. Variances are in units of the object's size, so both axes share them.
X, Y, W, H, VX, VY, PP, PV, VV, ID, AGE, UNSEEN, APART, MERGED = range(14)
ACCELERATION = 0.6  # the growth of the velocity's variance in a second
JITTER = 0.13  # the standard deviation of a box's centre, at ten frames a second
SIZE_TIME = 0.5  # seconds over which the size is averaged
BROKEN = 0.3  # seconds for which an object may be in pieces; after that they are several
MENDING = 0.25  # seconds of being in pieces that each second of being whole makes up for
UNSETTLED = 0.7  # the weight of a new or lost track's claim to a box
FIRST_VARIANCE = 25.0  # of a new track's velocity
EARNED = 0.25  # a track coasts for no more than this share of its age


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
        tracks, expected, settled = _predict(self._tracks, clock.dt, self.coast, self.patience)
        given = _table(boxes.boxes), _table(boxes.scores)
        found, scores = _join(tracks, expected, settled, *given, clock.dt)
        pairs = best_pairs(_gains(tracks, expected, settled, found))
        unclaimed = _update(tracks, expected, settled, found, *pairs, clock.dt)
        self._tracks = _renew(tracks, found[unclaimed & (scores >= self.min_score)], self.patience)
        least_age = 0.0 if clock.time < self.confirm else float(self.confirm)
        self._count = _confirm(self._tracks, self._count, least_age)
        return Tracks(*_report(self._tracks, self.coast))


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


@kernel
def _predict(tracks: Table, dt: float, coast: float, patience: float) -> tuple[Table, Table, Flags]:
    """The tracks that are not given up, their expected boxes, and which of them are settled.

    Velocity is constant, with white noise in the acceleration.
    """
    tracks = tracks[tracks[:, UNSEEN] + dt <= patience]
    for t in tracks:
        t[X] += t[VX] * dt
        t[Y] += t[VY] * dt
        noise = ACCELERATION * dt
        t[PP] += dt * (2 * t[PV] + dt * t[VV]) + noise * dt * dt / 3
        t[PV] += dt * t[VV] + noise * dt / 2
        t[VV] += noise
        t[AGE] += dt
        t[UNSEEN] += dt
    return tracks, _corners(tracks), (tracks[:, ID] > 0) & (tracks[:, UNSEEN] <= dt + coast)


@kernel
def _join(
    tracks: Table, expected: Table, settled: Flags, boxes: Table, scores: Table, dt: float
) -> tuple[Table, Table]:
    """The boxes and their scores, with the pieces of each object joined."""
    whole = settled & (tracks[:, APART] < BROKEN)
    boxes, scores, joined = join_fragments(boxes, scores, expected, whole)
    tracks[:, APART] = np.maximum(0, tracks[:, APART] + dt * np.where(joined, 1, -MENDING))
    return boxes, scores


@kernel
def _gains(tracks: Table, expected: Table, settled: Flags, found: Table) -> Table:
    gains = affinity(expected, np.sqrt(tracks[:, PP]), found)
    for i in np.flatnonzero(~settled):
        gains[i] *= UNSETTLED
    return gains


@kernel
def _update(
    tracks: Table,
    expected: Table,
    settled: Flags,
    found: Table,
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    dt: float,
) -> Flags:
    """Correct each track by the box that it has or shares. Gives the boxes that no track claims."""
    partner = np.full(len(tracks), -1)
    partner[rows] = columns
    host = merges(expected, settled, found, partner)
    _correct(tracks, expected, found, partner, host, dt)
    unclaimed = np.ones(len(found), np.bool_)
    unclaimed[columns] = False
    unclaimed[host[host >= 0]] = False
    return unclaimed


@kernel
def _renew(tracks: Table, boxes: Table, patience: float) -> Table:
    """The tracks that live on, and a new one for each box."""
    alive = ((tracks[:, ID] > 0) | (tracks[:, UNSEEN] == 0)) & (tracks[:, MERGED] < patience)
    new = np.zeros((len(boxes), MERGED + 1))
    for i in range(len(boxes)):
        for axis in range(2):
            new[i, X + axis] = (boxes[i, axis] + boxes[i, axis + 2]) / 2
            new[i, W + axis] = max(boxes[i, axis + 2] - boxes[i, axis], 1e-6)
        new[i, PP] = JITTER**2
        new[i, VV] = FIRST_VARIANCE
    return np.concatenate((tracks[alive], new))


@kernel
def _confirm(tracks: Table, count: int, least_age: float) -> int:
    """Give an id to each track that is old enough. `count` ids are taken; gives the new count."""
    for t in tracks:
        if t[ID] == 0 and t[AGE] >= least_age:
            count += 1
            t[ID] = count
    return count


@kernel
def _report(tracks: Table, coast: float) -> tuple[NDArray[np.int64], Table, Table]:
    """The ids, boxes and velocities of the tracks that are seen, or coast."""
    corners = _corners(tracks)
    shown = np.empty(len(tracks), np.bool_)
    for i, t in enumerate(tracks):
        inside = corners[i].min() > 0 and corners[i].max() < 1  # else it has most likely left
        shown[i] = t[ID] > 0 and t[UNSEEN] <= inside * min(coast, EARNED * t[AGE])
    return tracks[shown, ID].astype(np.int64), corners[shown], tracks[shown, VX : VY + 1]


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
        adrift = False
        for axis in range(2):
            low, high = found[j, axis], found[j, axis + 2]
            if host[i] >= 0:
                gap, touches = _within_group(expected, host, i, axis, low, high)
                adrift |= not touches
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
        # So does one that touches neither of its edges, or it would creep along any long blob.
        hidden = adrift or (tight and partner[i] < 0)
        t[MERGED] = t[MERGED] + dt if hidden else 0.0


@kernel
def _within_group(
    expected: Table, host: NDArray[np.int64], i: int, axis: int, low: float, high: float
) -> tuple[float, bool]:
    """How far a member is from its place, and whether it touches an edge of the group's box.

    The outermost ones do.
    """
    first = last = True
    for k in range(len(host)):
        if host[k] == host[i]:
            first &= expected[k, axis] >= expected[i, axis]
            last &= expected[k, axis + 2] <= expected[i, axis + 2]
    before, after = low - expected[i, axis], high - expected[i, axis + 2]
    if first != last:
        return float(before if first else after), True
    if first:
        return float((before + after) / 2), True
    outside = float(max(before, 0.0) + min(after, 0.0))
    return outside, outside != 0
