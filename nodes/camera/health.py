"""What is happening to the camera and its light, as against what is in front of it."""

import math
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from tectum import Clock, Image, node, thumbnail, to_grey, to_rgb
from tectum.nodes.camera.light import GRID, light_gain
from tectum.nodes.camera.stabilise import Shift

LIGHT_STEP = 0.035  # the least change of brightness between two frames that is a switch
SWITCH_TIME = 0.3  # seconds that a switch takes to pass
GREY, COLOURED = 1.5, 4.0  # mean differences of colour channels: under infrared, and by day
BLANK = 3.0  # grey levels: the standard deviation of a view that shows nothing
LEAST_GAP = 2.0  # seconds; a shorter pause is a few dropped frames
GAP_INTERVALS = 4  # a gap is also this many times as long as the interval before it


@dataclass(frozen=True)
class CameraState:
    """What the camera went through at this frame. Most of the time, nothing."""

    #: The light of the whole scene is being switched.
    light_changed: bool = False
    #: The picture has just lost or gained all colour, as at a switch to or from infrared.
    mode_changed: bool = False
    #: The frame does not show the usual view.
    strange: bool = False
    #: The view has just been found to be another, or to be blank.
    moved: bool = False
    covered: bool = False
    #: The recording paused before this frame.
    gap: bool = False
    #: Pixels at the frame's edges that stabilisation made up: x and y, negative at left and top.
    margin: tuple[float, float] = (0.0, 0.0)
    #: A JPEG of the new view, if the camera was moved or covered.
    picture: bytes = b""

    @property
    def lost(self) -> bool:
        return self.moved or self.covered

    @property
    def disturbed(self) -> bool:
        """The whole picture is changing, so what differs in it is no object."""
        return self.light_changed or self.mode_changed or self.strange


@node("camera.health")
class Health:
    """Notice switched light, infrared, a moved or covered camera, and gaps in the recording."""

    _last: Image | None = field(default=None, init=False)
    _chroma: float = field(default=0.0, init=False)
    _interval: float = field(default=math.inf, init=False)
    _switching_until: float = field(default=-math.inf, init=False)

    def __call__(self, image: Image, clock: Clock, shift: Shift | None = None) -> CameraState:
        shift = shift or Shift()
        sample: Any = cv2.resize(to_rgb(image), (GRID, GRID), interpolation=cv2.INTER_NEAREST)
        grey = to_grey(sample)
        chroma = cv2.norm(sample, to_rgb(grey), cv2.NORM_L1) / sample.size
        if self._last is None:
            self._last = grey
            self._chroma = chroma
        if abs(light_gain(grey, self._last, _UNCOVERED) - 1) > LIGHT_STEP:
            self._switching_until = clock.time + max(SWITCH_TIME, 1.5 * min(clock.dt, LEAST_GAP))
        blank = shift.replaced and bool(grey.std() < BLANK)
        state = CameraState(
            light_changed=clock.time < self._switching_until,
            mode_changed=min(chroma, self._chroma) < GREY and max(chroma, self._chroma) > COLOURED,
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
        return state


_UNCOVERED = np.zeros((GRID, GRID), np.bool_)
