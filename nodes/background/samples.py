"""What `background.adaptive` knows of each pixel, and how it learns."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Image, Map, Mask, kernel
from tectum.nodes.background.evidence import (
    EVIDENT,
    F32,
    Planes,
    clear_where_texture_shows,
    sample_distance,
    slope_change,
    weigh,
)
from tectum.nodes.background.ghosts import ghosts
from tectum.nodes.background.shapes import square
from tectum.nodes.camera.light import gain_table, relit

#: Two rings of samples, as (count, seconds between two): the last moments, and the last 15 s.
RINGS = (6, 0.22), (12, 1.2)
#: Seconds over which the mean, the noise and the flicker are averaged.
MEAN_TIME, NOISE_TIME, FLICKER_TIME, BUSY_TIME = 4.0, 3.0, 4.0, 7.5
REVIEW = 0.2  # seconds between two looks for clutter and ghosts
SETTLED = 0.4  # seconds without change, after which a region may be a ghost
#: Over this clutter, a pixel learns even under the mask; or leaves would stay foreground for ever.
CLUTTERED = 0.04
#: Crossings of the threshold in a second that a steady stream of objects explains.
TRAFFIC = 0.5
SUSPECT = 170  # evidence


class Difference(NamedTuple):
    """How unlike the background each pixel of a frame is."""

    evidence: Image
    colour: NDArray[np.int16]
    gradient: Map


class SampleModel:
    """Recent colour samples of each pixel, with its mean, its noise and its flicker."""

    def __init__(self, planes: Image) -> None:
        shape = planes.shape[1:]
        self.mean: Planes = planes.astype(np.float32)
        self.age = 0.0
        self._samples = np.repeat(planes[None], sum(count for count, _ in RINGS), axis=0)
        self._noise = np.full((2, *shape), 3, np.float32)  # of colour, and of slope
        # How often a pixel crosses the threshold, and the share of time that it is not at rest.
        self._flicker, self._busy, self._clutter = np.zeros((3, *shape), np.float32)
        # Seconds for which it has stood still as foreground, and has been seen as background.
        self._held, self._seen = np.zeros((2, *shape), np.float32)
        # The share of the last 10 s in which a pixel was evident, and yet no object.
        self._unshown = np.zeros(shape, np.float32)
        self._over = np.zeros(shape, np.bool_)
        self._last = self._reviewed = planes[0]
        self._frames, self._turns, self._due = 0, [0] * (len(RINGS) + 1), [0.0] * (len(RINGS) + 1)

    def relight(self, gain: float) -> None:
        table = gain_table(gain)
        for luma in self._samples[:, 0]:
            cv2.LUT(luma, table, luma)
        self.mean[0] = relit(self.mean[0], gain)

    def compare(self, planes: Image, sensitivity: float) -> Difference:
        distance = sample_distance(_flat(planes), _flat(self._samples))
        slopes = slope_change(planes[0], self.mean[0])
        usual = _flat(self._noise), _flat(self._clutter)
        evidence = weigh(
            _flat(planes), _flat(self.mean), distance, _flat(slopes), *usual, sensitivity
        )
        evidence = evidence.reshape(slopes.shape)
        clear_where_texture_shows(evidence, planes[0], self.mean[0])
        return Difference(evidence, distance.reshape(slopes.shape), slopes)

    def learn(
        self, planes: Image, mask: Mask, found: Difference, dt: float, hold: float
    ) -> None:
        self.age, self._frames = self.age + dt, self._frames + 1
        # What is evident but too small to be shown yet must not be learned, or it never would be.
        # A place that keeps being so, as a fluttering tape does, is learned after all.
        suspect = found.evidence > SUSPECT
        cv2.accumulateWeighted(
            (suspect & ~mask).view(np.uint8), self._unshown, -math.expm1(-dt / 10)
        )
        taken = mask | (suspect & (self._unshown < 0.03))
        free = ~cv2.dilate(taken.view(np.uint8), square(3)).view(np.bool_) | (
            self._clutter > CLUTTERED
        )
        # A young model takes plain averages, which settle faster.
        times = (MEAN_TIME, 1), (NOISE_TIME, 4), (FLICKER_TIME, 8)
        rates = [max(-math.expm1(-dt / time), 1 / (self._frames + prior)) for time, prior in times]
        state = self.mean, self._noise, self._flicker, self._over, self._held
        arrays = map(_flat, (planes, self._last, free, *found, *state))
        _learn(*arrays, np.array([*rates, dt], np.float32))  # type: ignore[call-arg]
        self._last, first = planes[0], 0
        for ring, (count, period) in enumerate(RINGS):
            if self._is_due(ring, min(period, self.age / count)):
                for plane, sample in zip(
                    planes, self._samples[first + self._turns[ring] % count], strict=True
                ):
                    cv2.copyTo(plane, free.view(np.uint8), sample)
            first += count
        if self._is_due(-1, REVIEW):
            self._review(planes, mask, max(dt, REVIEW), hold)

    def changed(self, planes: Image) -> Mask:
        """Where the frame differs plainly from the last one."""
        return np.asarray(cv2.blur(cv2.absdiff(planes[0], self._last), (3, 3)) > 15)

    def absorb(self, planes: Image, where: Mask) -> None:
        """Take the frame for the background here, at once."""
        if where.any():
            places = np.flatnonzero(cv2.dilate(where.view(np.uint8), square(3)))
            _absorb(_flat(planes), places, _flat(self._samples), _flat(self.mean))

    def _is_due(self, task: int, period: float) -> bool:
        due = self.age >= self._due[task] - 1e-6
        if due:
            self._due[task], self._turns[task] = self.age + period, self._turns[task] + 1
        return due

    def _review(self, planes: Image, mask: Mask, dt: float, hold: float) -> None:
        """Clutter flickers and never rests. A road flickers too, but rests between vehicles."""
        active = cv2.blur(cv2.absdiff(planes[0], self._reviewed), (9, 9)) > 4
        rate = max(dt / BUSY_TIME, 1 / (self._turns[-1] + 2))
        cv2.accumulateWeighted(active.view(np.uint8), self._busy, rate)
        self._clutter = (
            cv2.blur(self._flicker, (9, 9))
            - np.float32(min(0.2, TRAFFIC * self.age / self._frames))
        ).clip(min=0) * (4 * self._busy - 2.4).clip(0, 1)
        self._reviewed = planes[0]
        self._seen += ~mask * np.float32(dt)
        held = cv2.morphologyEx((self._held > SETTLED).view(np.uint8), cv2.MORPH_CLOSE, square(3))
        if (still := held.view(np.bool_) & mask).any():
            self.absorb(
                planes, ghosts(still, mask, planes, self.mean, self._seen) | (self._held > hold)
            )


def _flat(array: Any) -> Any:
    return array.reshape(*array.shape[:-2], -1)


@kernel
def _absorb(planes: Image, places: NDArray[np.int64], samples: Image, mean: Planes) -> None:
    for c in range(3):
        for i in places:
            mean[c, i] = planes[c, i]
        for k in range(len(samples)):
            for i in places:
                samples[k, c, i] = planes[c, i]


@kernel
def _learn(
    planes: Image,
    last: Image,
    free: Mask,
    evidence: Image,
    distance: NDArray[np.int16],
    slopes: Map,
    mean: Planes,
    noise: Planes,
    flicker: Map,
    over: Mask,
    held: Map,
    rates: Map,
) -> None:
    mean_rate, noise_rate, flicker_rate, dt = rates[0], rates[1], rates[2], rates[3]
    for c in range(3):
        plane, level = planes[c], mean[c]
        for i in range(len(free)):
            level[i] += mean_rate * F32(free[i]) * (F32(plane[i]) - level[i])
    colour, texture, grey = noise[0], noise[1], planes[0]
    for i in range(len(free)):  # an outlier raises the noise only so far
        step = noise_rate * F32(free[i])
        colour[i] += step * (min(F32(distance[i]), F32(2) * colour[i] + F32(6)) - colour[i])
        texture[i] += step * (min(slopes[i], F32(2) * texture[i] + F32(8)) - texture[i])
    for i in range(len(free)):
        flicker[i] += flicker_rate * (F32((evidence[i] > EVIDENT) != over[i]) - flicker[i])
        over[i] = evidence[i] > EVIDENT
    for i in range(len(free)):
        steady = abs(F32(grey[i]) - F32(last[i])) < F32(10)
        held[i] = (held[i] + dt) * F32(steady) * (F32(1) - F32(free[i]))
