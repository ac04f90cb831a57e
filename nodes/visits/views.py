"""Small pictures of the scene as it stood at the start and at the end of a recording."""

from collections import deque
from dataclasses import field
from typing import Any

import cv2
import numpy as np

from tectum import CameraState, Clock, Image, Mask, View, Views, node, resize, to_rgb
from tectum.nodes.visits.settled import PLAINLY, excess

SIDE = 192  # pixels along the longest side
INTERVAL = 0.95  # seconds between two samples
SAMPLES = 6  # of which a view is the mean; more would tell more of those who stand about
MOST_BYTES = 5000  # of a JPEG, which takes the first of these qualities that fits
QUALITIES = (75, 60, 45, 30, 15)
NONE = Views()


@node("visits.views")
class EndViews:
    """The mean picture of a recording's first five seconds, and of its last.

    What was in the mask or changed in that time is marked as hidden, since it is not the scene.
    """

    _samples: deque[tuple[Image, Mask]] = field(
        default_factory=lambda: deque(maxlen=SAMPLES), init=False
    )
    _sampled: float = field(default=-np.inf, init=False)
    _started: bool = field(default=False, init=False)

    def __call__(
        self, image: Image, mask: Mask, clock: Clock, camera: CameraState | None = None
    ) -> Views:
        if camera and (camera.lost or camera.mode_changed):
            self._samples.clear()
        if clock.time < self._sampled + INTERVAL and not clock.last:
            return NONE
        self._sampled = clock.time
        self._samples.append((image, mask))
        starts = not self._started and (clock.last or len(self._samples) == SAMPLES)
        if not (starts or clock.last) or len(self._samples) < 2:
            return NONE
        self._started = True
        view = self._view()
        return Views(view if starts else None, view if clock.last else None)

    def _view(self) -> View:
        height, width = self._samples[0][0].shape[:2]
        scale = min(1, SIDE / max(height, width))
        shape = max(1, round(height * scale)), max(1, round(width * scale))
        pictures = [to_rgb(resize(image, shape)) for image, _ in self._samples]
        mean = np.rint(np.mean(pictures, axis=0)).astype(np.uint8)
        hidden = np.zeros(shape, np.bool_)
        for picture, (_, mask) in zip(pictures, self._samples, strict=True):
            hidden |= resize(mask, shape) | (excess(picture, mean) > PLAINLY)
        return encoded(mean, hidden)


def encoded(picture: Image, hidden: Mask) -> View:
    pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    for quality in QUALITIES:
        options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
        jpeg = cv2.imencode(".jpg", pixels, options)[1].tobytes()
        if len(jpeg) <= MOST_BYTES:
            break
    png = cv2.imencode(".png", hidden.view(np.uint8), [cv2.IMWRITE_PNG_BILEVEL, 1])[1]
    return View(jpeg, png.tobytes())


def decoded(view: View) -> tuple[Image, Mask]:
    picture: Any = cv2.imdecode(np.frombuffer(view.jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
    hidden: Any = cv2.imdecode(np.frombuffer(view.hidden, np.uint8), cv2.IMREAD_GRAYSCALE)
    return picture, hidden > 0
