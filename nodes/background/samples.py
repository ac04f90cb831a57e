"""What `background.adaptive` knows of each pixel, and how it learns."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Image, Map, Mask, kernel
from tectum.nodes.averages import learning_rate
from tectum.nodes.background.evidence import (
    EVIDENT,
    Planes,
    clear_where_texture_shows,
    gradient_change,
    sample_distance,
    weigh,
)
from tectum.nodes.background.ghosts import ghosts
from tectum.nodes.background.shapes import square
from tectum.nodes.camera.light import gain_table, relit
from tectum.nodes.casts import F32

#: Two rings of samples, as (count, seconds between two): the last moments, and the last 15 s.
RINGS = (6, 0.22), (12, 1.2)
#: Seconds over which the mean, the noise, the flicker and the activity are averaged.
MEAN_TIME, NOISE_TIME, FLICKER_TIME, ACTIVITY_TIME = 4.0, 3.0, 4.0, 7.5
REVIEW = 0.3  # seconds between two looks for clutter and ghosts
PROBES = 499  # pixels at which the noise of the whole frame is measured
NOISIEST = 16.0  # the most that this may give; more is an object that fills the view
SETTLED = 0.4  # seconds without change, after which a region may be a ghost
#: Over this clutter, a pixel learns even under the mask; or leaves would stay foreground for ever.
CLUTTERED = 0.04
CLUTTER_BLUR = (9, 9)  # pixels over which flicker and activity are pooled
ACTIVE = 4  # grey levels by which a place changes between two reviews, if it is not at rest
RESTLESS = 0.6, 0.85  # shares of time not at rest, between which flicker starts to count
#: Crossings of the threshold in a second that a steady stream of objects explains.
TRAFFIC = 0.5
#: A pixel with this evidence is not learned, though it be too small to be shown as an object;
#: unless it was so for this share of the last 10 s, as a fluttering tape is.
SUSPECT, HABITUAL = 170, 0.03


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
        self._noise = np.full((2, *shape), 3, np.float32)  # of colour, and of gradient
        # How often a pixel crosses the threshold, and the share of time that it is not at rest.
        self._flicker, self._activity, self._clutter = np.zeros((3, *shape), np.float32)
        # Seconds for which it has stood still as foreground, and has been seen as background.
        self._held, self._seen = np.zeros((2, *shape), np.float32)
        # The share of the last 10 s in which a pixel was suspect, and yet no object.
        self._unshown = np.zeros(shape, np.float32)
        self._over = np.zeros(shape, np.bool_)
        self._last = self._reviewed = planes[0]
        self._frames = 0
        self._noise_floor = 0.0
        # For each ring, and last for the review: how often it was due, and when it is next.
        self._turns = [0] * (len(RINGS) + 1)
        self._due = [0.0] * (len(RINGS) + 1)

    def relight(self, gain: float) -> None:
        table = gain_table(gain)
        for luma in self._samples[:, 0]:
            cv2.LUT(luma, table, luma)
        self.mean[0] = relit(self.mean[0], gain)

    def compare(self, planes: Image, sensitivity: float, shade: float) -> Difference:
        distance = sample_distance(_flat(planes), _flat(self._samples))
        # A noisy camera would be all foreground, and so could never learn its noise at each pixel.
        probes = np.sort(distance[:: 1 + len(distance) // PROBES])
        typical = min(NOISIEST, float(probes[len(probes) // 4]))
        if typical > self._noise_floor + 1:
            np.maximum(self._noise[0], np.float32(typical), out=self._noise[0])
        self._noise_floor = typical
        gradient = gradient_change(planes[0], self.mean[0])
        usual = _flat(self._noise), _flat(self._clutter)
        evidence = weigh(
            _flat(planes), _flat(self.mean), distance, _flat(gradient), *usual, sensitivity, shade
        ).reshape(gradient.shape)
        clear_where_texture_shows(evidence, planes[0], self.mean[0])
        return Difference(evidence, distance.reshape(gradient.shape), gradient)

    def learn(self, planes: Image, mask: Mask, found: Difference, dt: float, hold: float) -> None:
        self.age += dt
        self._frames += 1
        rate = np.float32(-math.expm1(-dt / 10))
        taken = _withheld(_flat(mask), _flat(found.evidence), _flat(self._unshown), rate)
        near: Any = cv2.dilate(taken.reshape(mask.shape), square(3))
        free = _free(near, self._clutter)
        times = (MEAN_TIME, 1), (NOISE_TIME, 4), (FLICKER_TIME, 8)
        rates = [learning_rate(self._frames + prior, dt, time) for time, prior in times]
        state = self.mean, self._noise, self._flicker, self._over, self._held
        arrays = map(_flat, (planes, self._last, free, *found, *state))
        _learn(*arrays, np.array([*rates, dt], np.float32))  # type: ignore[call-arg]
        self._last = planes[0]
        first = 0
        for ring, (count, period) in enumerate(RINGS):
            if self._is_due(ring, min(period, self.age / count)):
                sample = self._samples[first + self._turns[ring] % count]
                for plane, stored in zip(planes, sample, strict=True):
                    cv2.copyTo(plane, free.view(np.uint8), stored)
            first += count
        if self._is_due(-1, min(REVIEW, self.age / 4)):
            self._review(planes, mask, max(dt, REVIEW), hold)

    def changed(self, planes: Image) -> Mask:
        """Where the frame differs plainly from the last one."""
        return np.asarray(cv2.blur(cv2.absdiff(planes[0], self._last), (3, 3)) > 15)

    def absorb(self, planes: Image, where: Mask) -> None:
        """Take the frame for the background here, at once."""
        if where.any():
            places = np.flatnonzero(cv2.dilate(where.view(np.uint8), square(3)).view(np.bool_))
            _absorb(_flat(planes), places, _flat(self._samples), _flat(self.mean))

    def _is_due(self, task: int, period: float) -> bool:
        due = self.age >= self._due[task] - 1e-6
        if due:
            self._due[task] = self.age + period
            self._turns[task] += 1
        return due

    def _review(self, planes: Image, mask: Mask, dt: float, hold: float) -> None:
        """Clutter flickers and never rests. A road flickers too, but rests between vehicles."""
        change: Any = cv2.blur(cv2.absdiff(planes[0], self._reviewed), CLUTTER_BLUR)
        flicker: Any = cv2.blur(cv2.convertScaleAbs(self._flicker, alpha=255), CLUTTER_BLUR)
        rate = max(dt / ACTIVITY_TIME, 1 / (self._turns[-1] + 2))
        traffic = min(0.2, TRAFFIC * self.age / self._frames)
        arrays = map(_flat, (change, flicker, mask, self._activity, self._clutter, self._seen))
        _rate_clutter(*arrays, np.array([rate, traffic, dt], np.float32))  # type: ignore[call-arg]
        self._reviewed = planes[0]
        held = cv2.morphologyEx((self._held > SETTLED).view(np.uint8), cv2.MORPH_CLOSE, square(3))
        if (still := held.view(np.bool_) & mask).any():
            gone = ghosts(still, mask, planes, self.mean, self._seen)
            self.absorb(planes, gone | (self._held > hold))


def _flat(array: Any) -> Any:
    return array.reshape(*array.shape[:-2], -1)


@kernel
def _withheld(mask: Mask, evidence: Image, unshown: Map, rate: np.float32) -> Image:
    """The pixels that must not be learned."""
    out = np.empty(len(mask), np.uint8)
    for i in range(len(mask)):
        suspect = evidence[i] > SUSPECT
        share = unshown[i] + rate * (F32(suspect & (mask[i] == 0)) - unshown[i])
        unshown[i] = max(share, F32(1e-9))  # denormal numbers are slow
        out[i] = (mask[i] != 0) | (suspect & (share < F32(HABITUAL)))
    return out


@kernel
def _free(withheld: Image, clutter: Map) -> Mask:
    """The pixels that are learned."""
    free: Mask = (withheld == np.uint8(0)) | (clutter > F32(CLUTTERED))
    return free


@kernel
def _rate_clutter(
    change: Image, flicker: Image, mask: Mask, activity: Map, clutter: Map, seen: Map, rates: Map
) -> None:
    rate, traffic, dt = rates[0], rates[1], rates[2]
    for i in range(len(mask)):
        activity[i] = max(F32(1e-9), activity[i] + rate * (F32(change[i] > ACTIVE) - activity[i]))
        restless = (activity[i] - F32(RESTLESS[0])) * F32(1 / (RESTLESS[1] - RESTLESS[0]))
        excess = F32(flicker[i]) * F32(1 / 255) - traffic
        clutter[i] = max(F32(0), excess) * min(F32(1), max(F32(0), restless))
        seen[i] += dt * F32(mask[i] == 0)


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
    gradient: Map,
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
    colour, texture = noise[0], noise[1]
    grey = planes[0]
    for i in range(len(free)):  # an outlier raises the noise only so far
        step = noise_rate * F32(free[i])
        colour[i] += step * (min(F32(distance[i]), F32(2) * colour[i] + F32(6)) - colour[i])
        texture[i] += step * (min(gradient[i], F32(2) * texture[i] + F32(8)) - texture[i])
    for i in range(len(free)):
        crossed = F32((evidence[i] > EVIDENT) != over[i])
        flicker[i] = max(F32(1e-9), flicker[i] + flicker_rate * (crossed - flicker[i]))
        over[i] = evidence[i] > EVIDENT
    for i in range(len(free)):
        steady = abs(F32(grey[i]) - F32(last[i])) < F32(10)
        held[i] = (held[i] + dt) * F32(steady) * (F32(1) - F32(free[i]))
