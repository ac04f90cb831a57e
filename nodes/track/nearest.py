"""The tracker of Burlone (2006, 4.3.2)."""

import math
from dataclasses import field

import numpy as np
from numpy.typing import NDArray

from tectum import Boxes, Clock, Positive, Seconds, Tracks, kernel, node


@node("track.nearest")
class Nearest:
    """Pair each box with the box of the last frame whose centre is nearest.

    A box that would have moved faster than `max_speed` frames a second is new, and stands still.
    When a box splits, each part takes a velocity from it, and the nearest its identity.
    Velocities are averaged over `smoothing` seconds, since a box moves in whole pixels.
    """

    max_speed: Positive = 2.0
    smoothing: Seconds = 0.15
    _last: Tracks | None = field(default=None, init=False)
    _count: int = field(default=0, init=False)

    def __call__(self, boxes: Boxes, clock: Clock) -> Tracks:
        now = np.ascontiguousarray(boxes.boxes, np.float64)
        ids, before = (self._last.ids, self._last.boxes) if self._last else (_NO_IDS, now[:0])
        reach = self.max_speed * clock.dt
        ids, partners, shifts, self._count = _pair(before, ids, now, reach, self._count)
        velocities, keep = shifts / clock.dt, math.exp(-clock.dt / self.smoothing)
        if self._last:
            old = self._last.velocities[partners]
            velocities += keep * (old - velocities) * ((partners >= 0) & old.any(axis=1))[:, None]
        self._last = Tracks(ids, now, velocities)
        return self._last


_NO_IDS = np.zeros(0, np.int64)


@kernel
def _pair(
    before: NDArray[np.float64],
    known: NDArray[np.int64],
    now: NDArray[np.float64],
    reach: float,
    count: int,
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64], int]:
    partners, distances = np.full(len(now), -1), np.full(len(now), reach)
    ids, shifts = np.zeros(len(now), np.int64), np.zeros((len(now), 2))
    for i in range(len(now)):
        for j in range(len(before)):
            dx = (now[i, 0] + now[i, 2] - before[j, 0] - before[j, 2]) / 2
            dy = (now[i, 1] + now[i, 3] - before[j, 1] - before[j, 3]) / 2
            distance = np.sqrt(dx * dx + dy * dy)
            if distance < distances[i]:
                partners[i], distances[i], shifts[i, 0], shifts[i, 1] = j, distance, dx, dy
    taken = np.zeros(len(before), np.bool_)
    for i in np.argsort(distances):
        if partners[i] >= 0 and not taken[partners[i]]:
            ids[i], taken[partners[i]] = known[partners[i]], True
        else:
            count += 1
            ids[i] = count
    return ids, partners, shifts, count
