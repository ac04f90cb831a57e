"""A picture of the scene with nobody in it."""

from dataclasses import field
from typing import Any

import cv2
import numpy as np

from tectum import CameraState, Clock, Image, Mask, Seconds, node, resize, to_grey, to_rgb
from tectum.nodes.averages import learning_rate
from tectum.nodes.background.shapes import square
from tectum.nodes.camera.light import gain_table, light_gain

REFRESH = 0.95  # seconds between two updates


@node("background.plate")
class Plate:
    """The clean plate: a running average, over `time` seconds, of what the mask leaves free."""

    time: Seconds = 3.0
    _plate: Any = field(default=None, init=False)
    _refreshed: float = field(default=0.0, init=False)
    _updates: int = field(default=0, init=False)

    def __call__(
        self, image: Image, mask: Mask, clock: Clock, camera: CameraState | None = None
    ) -> Image:
        camera = camera or CameraState()
        waited = clock.time - self._refreshed
        if self._plate is None or camera.lost or camera.mode_changed:
            self._plate = to_rgb(image)
            self._refreshed = clock.time
            self._updates = 0
        elif waited >= REFRESH or camera.light_changed:
            self._update(to_rgb(image), resize(mask, image.shape), waited)
            self._refreshed = clock.time
        return np.asarray(self._plate)

    def _update(self, image: Image, mask: Mask, waited: float) -> None:
        gain = light_gain(to_grey(image), to_grey(self._plate), mask)
        plate: Any = cv2.LUT(self._plate, gain_table(gain))
        self._updates += 1
        rate = learning_rate(self._updates, waited, self.time)
        free = 1 - cv2.dilate(mask.view(np.uint8), square(5))
        self._plate = cv2.copyTo(cv2.addWeighted(image, rate, plate, 1 - rate, 0), free, plate)
