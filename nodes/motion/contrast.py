"""Motion as a channel of saliency: what moves otherwise than the scene."""

from dataclasses import field
from typing import Any

import cv2
import numpy as np

from tectum import Clock, Image, Map, Positive, node, resize, to_grey
from tectum.nodes.averages import learning_rate
from tectum.nodes.delay import Delay
from tectum.nodes.maps.shaping import gaussian

SIDE = 256  # pixels along the longest side, at which frames are compared
SPAN = 0.1  # seconds between them; more shows slower motion, and smears the fast
CELL = 4  # of those pixels to a cell of the map
CORNERS = 100  # that are followed to find the camera's motion
#: The camera has moved if this many corners agree, over this share of the frame's area. Fewer,
#: or closer together, may all be on one object.
FEWEST_CORNERS, LEAST_SPREAD = 12, 0.25
NOISE = 3.0  # grey levels of change that mean nothing
FLAT = 2.0  # grey levels a pixel: under this gradient, little change is no sign of speed
CENTER, SURROUND = 0.022, 0.2  # of the longest side


@node("motion.contrast")
class MotionContrast:
    """From 0 to 1: how much faster each place moves than its surround, less the camera's motion.

    Speed is that of the normal flow. It counts 63% at `speed` longest sides a second. The map is
    averaged over `time` seconds.
    """

    speed: Positive = 0.02
    time: Positive = 0.08
    _delay: Delay[Image] = field(default_factory=lambda: Delay(SPAN), init=False)
    _count: int = field(default=0, init=False)
    _average: Any = field(default=0, init=False)

    def __call__(self, image: Image, clock: Clock) -> Map:
        scale = min(1, SIDE / max(image.shape[:2]))
        grey = resize(to_grey(image), _scaled(image.shape, scale))
        then, last = self._delay.exchange(clock.time, grey)
        grid = _scaled(grey.shape, 1 / CELL)
        if then >= clock.time:
            return np.zeros(grid, np.float32)
        shifts = _normal_flow(_aligned(last, grey), grey, grid)
        speeds = shifts / (max(grey.shape) * (clock.time - then))
        strength = 1 - np.exp(-speeds / np.float32(self.speed))
        center, surround = (gaussian(strength, share * max(grid)) for share in (CENTER, SURROUND))
        contrast = np.maximum(center - surround, 0)
        self._count += 1
        rate = np.float32(learning_rate(self._count, clock.dt, self.time))
        self._average = self._average + rate * (contrast - self._average)
        return np.asarray(self._average, np.float32)


def _scaled(shape: tuple[int, ...], scale: float) -> tuple[int, int]:
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def _aligned(last: Image, now: Image) -> Any:
    """The last frame, moved as the camera has: by a similarity that RANSAC fits to corners."""
    corners: Any = cv2.goodFeaturesToTrack(last, CORNERS, 0.02, max(last.shape) / 20)
    if corners is None or len(corners) < FEWEST_CORNERS:
        return last
    moved, found, _ = cv2.calcOpticalFlowPyrLK(last, now, corners, corners.copy(), winSize=(11, 11))
    before, after = corners[found == 1], moved[found == 1]
    if len(before) < FEWEST_CORNERS:
        return last
    motion, agree = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=0.5)
    if motion is None or agree.sum() < FEWEST_CORNERS:
        return last
    if np.ptp(before[agree.ravel() == 1], axis=0).prod() < LEAST_SPREAD * last.size:
        return last
    # What has just come into view is taken from the present frame.
    border = cv2.BORDER_TRANSPARENT
    return cv2.warpAffine(last, motion, last.shape[::-1], now.copy(), borderMode=border)


def _normal_flow(last: Image, now: Image, grid: tuple[int, int]) -> Map:
    """In pixels: sqrt(sum of It^2 / sum of |grad I|^2), over each cell."""
    before, after = (gaussian(frame.astype(np.float32), 1.0) for frame in (last, now))
    change = np.maximum(np.abs(after - before) - np.float32(NOISE), 0)
    across, down = (cv2.Sobel(before + after, -1, *axis, scale=1 / 16) for axis in ((1, 0), (0, 1)))
    energies = change**2, across**2 + down**2
    temporal, spatial = (resize(one, grid) for one in energies)
    return np.asarray(np.sqrt(temporal / (spatial + np.float32(FLAT**2))), np.float32)
