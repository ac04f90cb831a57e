"""What is happening to the camera and its light, as against what is in front of it."""

import math
from dataclasses import field
from typing import Any

import cv2
import numpy as np

from tectum import CameraState, Clock, Image, Shift, node, thumbnail, to_grey, to_rgb
from tectum.nodes.camera.light import GRID, light_gain

LIGHT_STEP = 0.035  # the least change of brightness between two frames that is a switch
SETTLING_STEP = 0.012  # and the least that prolongs one, as lamps warm up and exposure follows
SWITCH_TIME = 0.4  # seconds that a switch takes to pass
GREY, COLOURED = 1.5, 4.0  # mean differences of colour channels: under infrared, and by day
DARK = 60.0  # the mean grey level under which it is night
BLANK = 3.0  # grey levels: the standard deviation of a view that shows nothing
LEAST_GAP = 2.0  # seconds; a shorter pause is a few dropped frames
GAP_INTERVALS = 4  # a gap is also this many times as long as the interval before it


@node("camera.health")
class Health:
    """Notice switched light, infrared, a moved or covered camera, and gaps in the recording."""

    _last: Image | None = field(default=None, init=False)
    _chroma: float = field(default=0.0, init=False)
    _interval: float = field(default=math.inf, init=False)
    _switching_until: float = field(default=-math.inf, init=False)
    _state: CameraState = field(default=CameraState(), init=False)

    def __call__(self, image: Image, clock: Clock, shift: Shift | None = None) -> CameraState:
        shift = shift or Shift()
        sample: Any = cv2.resize(to_rgb(image), (GRID, GRID), interpolation=cv2.INTER_NEAREST)
        grey = to_grey(sample)
        chroma = cv2.norm(sample, to_rgb(grey), cv2.NORM_L1) / sample.size
        if self._last is None:
            self._last = grey
            self._chroma = chroma
        step = SETTLING_STEP if clock.time < self._switching_until else LIGHT_STEP
        if abs(light_gain(grey, self._last, _UNCOVERED) - 1) > step:
            self._switching_until = clock.time + max(SWITCH_TIME, 1.5 * min(clock.dt, LEAST_GAP))
        blank = shift.replaced and bool(grey.std() < BLANK)
        state = CameraState(
            light_changed=clock.time < self._switching_until,
            mode_changed=min(chroma, self._chroma) < GREY and max(chroma, self._chroma) > COLOURED,
            night=chroma < GREY or cv2.mean(grey)[0] < DARK,
            strange=shift.strange,
            moved=shift.replaced and not blank,
            covered=blank,
            gap=clock.dt > max(LEAST_GAP, GAP_INTERVALS * self._interval),
            margin=(shift.dx, shift.dy),
            picture=thumbnail(image, (0, 0, 1, 1)) if shift.replaced else b"",
        )
        self._last = grey
        self._chroma = chroma
        self._interval = clock.dt
        if state != self._state:  # a value that is the very same object costs nothing to keep
            self._state = state
        return self._state


_UNCOVERED = np.zeros((GRID, GRID), np.bool_)
