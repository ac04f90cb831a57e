"""Our own background model."""

import math
from dataclasses import field
from typing import NamedTuple

import cv2
import numpy as np

from tectum import CameraState, Clock, Fraction, Image, Mask, Positive, Seconds, node, to_rgb
from tectum.nodes.background.samples import SampleModel
from tectum.nodes.background.shapes import objects, touching, trimmed
from tectum.nodes.camera.alignment import shifted
from tectum.nodes.camera.health import Health
from tectum.nodes.camera.light import LEAST_GAIN, light_gain
from tectum.nodes.camera.stabilise import Stabilise

SWAMPED = 0.8  # the share of the frame over which foreground means that the model is outdated
SWAMPED_TIME = 0.7  # seconds after which a swamped model starts afresh
LONGEST_STEP = 1.0  # seconds that one frame may count for


class Segmentation(NamedTuple):
    mask: Mask
    #: The whole picture is changing: a light was switched, or the camera was moved or covered.
    disturbed: bool
    #: The view has just been found to be another: the camera was moved or covered.
    lost: bool


@node("background.adaptive")
class Adaptive:
    """Segment by colour samples and texture at each pixel, against shake, light and clutter.

    `sensitivity` divides every threshold. Of a darkening that keeps the hue, as a shadow's does,
    the share `shade` counts. An object that stops stays foreground for `hold` seconds.
    If `camera` is wired, the image is taken to be stabilised. If not, this node runs
    `camera.stabilise` and `camera.health` itself.
    """

    sensitivity: Positive = 1.0
    shade: Fraction = 0.27
    hold: Seconds = 120.0
    _stabilise: Stabilise = field(default_factory=Stabilise, init=False)
    _health: Health = field(default_factory=Health, init=False)
    _model: SampleModel | None = field(default=None, init=False)
    _mask: Mask = field(init=False)
    _shown: Mask = field(init=False)
    _swamped: float = field(default=0.0, init=False)
    _switching: bool = field(default=False, init=False)

    def __call__(
        self, image: Image, clock: Clock, camera: CameraState | None = None
    ) -> Segmentation:
        dx = dy = 0.0
        if camera is None:
            image, shift = self._stabilise(image, clock)
            camera = self._health(image, clock, shift)
            dx, dy = shift.dx, shift.dy
        mask = self._segment(to_planes(image), camera, min(clock.dt, LONGEST_STEP))
        if dx or dy:
            mask = shifted(mask.view(np.uint8), -round(dx), -round(dy)).view(np.bool_)
        return Segmentation(mask, camera.disturbed or self._swamped > 0, camera.lost)

    def _segment(self, planes: Image, camera: CameraState, dt: float) -> Mask:
        outdated = camera.lost or camera.mode_changed or self._swamped > SWAMPED_TIME
        if self._model is None or outdated:
            self._model = SampleModel(planes)
            self._mask = self._shown = np.zeros(planes.shape[1:], np.bool_)
            self._swamped = 0.0
        model = self._model
        gain = light_gain(planes[0], model.mean[0], self._mask)
        if abs(gain - 1) > LEAST_GAIN:
            model.relight(gain)
        difference = model.compare(planes, self.sensitivity, self.shade)
        mask = shown = objects(_without_margin(difference.evidence, *camera.margin))
        # Light falls unevenly, so what appears with it is no object, unless it goes on moving.
        if camera.light_changed or self._switching:
            shown = touching(mask, self._shown)
        if self._switching and not camera.light_changed:
            moving = touching(mask, shown | model.changed(planes))
            model.absorb(planes, mask & ~moving)
            mask = moving
        self._switching = camera.light_changed
        swamped = np.count_nonzero(mask) > SWAMPED * mask.size
        self._swamped = self._swamped + dt if swamped else 0.0
        model.learn(planes, mask, difference, dt, self.hold)
        self._mask = mask
        self._shown = shown
        return np.zeros_like(mask) if swamped else trimmed(shown, difference.colour)


def to_planes(image: Image) -> Image:
    """(3, h, w): Y, Cr and Cb."""
    planes = np.empty((3, *image.shape[:2]), np.uint8)
    cv2.split(cv2.cvtColor(to_rgb(image), cv2.COLOR_RGB2YCrCb), list(planes))
    return planes


def _without_margin(evidence: Image, dx: float, dy: float) -> Image:
    """The strip that a shift moved out of view takes the evidence next to it."""
    for lines, shift in ((evidence, dy), (evidence.T, dx)):
        width = min(math.ceil(abs(shift)), len(lines) - 1)
        if shift > 0.5:
            lines[-width:] = lines[-width - 1]
        elif shift < -0.5:
            lines[:width] = lines[width]
    return evidence
