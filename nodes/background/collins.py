"""Collins's motion segmentation, as Burlone (2006, 4.3.1) extends it."""

import math
from dataclasses import field
from typing import NamedTuple

import numpy as np

from tectum import Clock, Image, Map, Mask, Positive, Seconds, kernel, node, resize, to_grey


class Changes(NamedTuple):
    moving: Mask  # against both of the last two frames: Eq. 14 (4)
    differing: Mask  # against the background: Eq. 14 (5)


@node("background.collins")
class Collins:
    """Three-frame differences, with a background and a threshold that adapt at each pixel.

    The two times are those in which the background and the threshold close 63% of a gap; 1.65 s
    is a weight of 0.98 at 29.97 frames a second. Thresholds are in grey levels.
    """

    background_time: Seconds = 1.65
    threshold_time: Seconds = 30.0
    initial_threshold: Positive = 20.0
    threshold_floor: Positive = 12.0
    _state: tuple[Image, Image, Map, Map] | None = field(default=None, init=False)

    def __call__(self, image: Image, clock: Clock) -> Changes:
        grey = to_grey(image)
        if self._state is None:
            start = np.full(
                grey.shape, max(self.initial_threshold, self.threshold_floor), np.float32
            )
            self._state = grey, grey, grey.astype(np.float32), start
        last, _, background, threshold = self._state
        times = self.background_time, self.threshold_time
        rates = np.array([-math.expm1(-clock.dt / time) for time in times], np.float32)
        masks = _collins(grey, *self._state, rates[0], rates[1], np.float32(self.threshold_floor))
        self._state = grey, last, background, threshold
        return Changes(*masks)


@kernel
def _collins(
    grey: Image,
    last: Image,
    before: Image,
    background: Map,
    threshold: Map,
    background_rate: np.float32,
    threshold_rate: np.float32,
    floor: np.float32,
) -> tuple[Mask, Mask]:
    moving, differing = np.empty(grey.shape, np.bool_), np.empty(grey.shape, np.bool_)
    for y in range(grey.shape[0]):
        for x in range(grey.shape[1]):
            value, b, t = np.float32(grey[y, x]), background[y, x], threshold[y, x]
            step = min(abs(value - np.float32(last[y, x])), abs(value - np.float32(before[y, x])))
            gap = abs(value - b)
            moving[y, x], differing[y, x] = step > t, gap > t
            still = np.float32(step <= t)  # a factor, not a branch, so that the loop is vectorized
            background[y, x] = b + still * background_rate * (value - b)
            threshold[y, x] = max(floor, t + still * threshold_rate * (np.float32(5) * gap - t))
    return moving, differing


@node("background.fill")
def fill(outlines: Mask, interiors: Mask) -> Mask:
    """Fill moving outlines with all that differs from the background, over the whole frame."""
    return outlines | resize(interiors, outlines.shape)
