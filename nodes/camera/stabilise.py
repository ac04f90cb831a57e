"""Takes the shake out of a fixed camera's picture."""

from dataclasses import field
from typing import Any, NamedTuple

import cv2
import numpy as np

from tectum import Clock, Image, Shift, node, to_grey
from tectum.nodes.averages import learning_rate
from tectum.nodes.camera.alignment import Aligner, shifted

REFERENCE_TIME = 4.0  # seconds over which the reference picture is averaged
REFRESH = 0.4  # seconds between two updates of the reference
SAME_VIEW = 0.25  # the least agreement of a frame's edges with the reference's
NOISE, DIFFERING = 5, 0.25  # another view differs by these grey levels in this share of the frame
GRAIN = (7, 7)  # pixels over which the grain of a noisy camera is averaged away first
LOST_TIME = 0.7  # seconds for which the view must be another; a jolt passes sooner


class Stabilised(NamedTuple):
    image: Image
    shift: Shift


@node("camera.stabilise")
class Stabilise:
    """Shift each frame onto a running average of the earlier ones, to a part of a pixel."""

    _average: Any = field(default=None, init=False)
    _reference: Image = field(init=False)
    _aligner: Aligner = field(init=False)
    _refreshed: float = field(default=0.0, init=False)
    _updates: int = field(default=0, init=False)
    _strange_since: float | None = field(default=None, init=False)

    def __call__(self, image: Image, clock: Clock) -> Stabilised:
        grey = to_grey(image)
        if self._average is None:
            self._restart(grey, clock.time)
        dx, dy = self._aligner.shift(grey, self._reference, clock.time)
        steady = shifted(image, dx, dy) if dx or dy else image
        if self._is_strange(grey, dx, dy):
            if self._strange_since is None:
                self._strange_since = clock.time
            if clock.time - self._strange_since > LOST_TIME:
                self._restart(grey, clock.time)
                return Stabilised(image, Shift(strange=True, replaced=True))
            return Stabilised(steady, Shift(dx, dy, strange=True))
        self._strange_since = None
        if (waited := clock.time - self._refreshed) >= REFRESH:
            self._updates += 1
            rate = learning_rate(self._updates + 1, waited, REFERENCE_TIME)
            cv2.accumulateWeighted(to_grey(steady), self._average, rate)
            self._reference = np.asarray(cv2.convertScaleAbs(self._average), np.uint8)
            self._refreshed = clock.time
        return Stabilised(steady, Shift(dx, dy))

    def _is_strange(self, grey: Image, dx: float, dy: float) -> bool:
        """In a bare scene the only edges may be those of objects, so the pixels must differ too."""
        if self._aligner.agreement(grey, self._reference, dx, dy) >= SAME_VIEW:
            return False
        now, usual = (cv2.blur(picture, GRAIN) for picture in (grey, self._reference))
        differing = np.count_nonzero(cv2.absdiff(now, usual) > NOISE)
        return bool(differing > DIFFERING * grey.size)

    def _restart(self, grey: Image, time: float) -> None:
        self._average = grey.astype(np.float32)
        self._reference = grey
        self._aligner = Aligner(grey.shape)
        self._refreshed = time
        self._updates = 0
        self._strange_since = None
