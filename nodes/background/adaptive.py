"""Our own background model."""

import math
from dataclasses import field
from typing import NamedTuple

import cv2
import numpy as np

from tectum import Clock, Image, Mask, Positive, Seconds, node, to_rgb
from tectum.nodes.background.alignment import Aligner, light_gain, shifted
from tectum.nodes.background.evidence import Planes
from tectum.nodes.background.scenery import Scenery
from tectum.nodes.background.shapes import objects, touching, trimmed

STEP, SWITCHING = 0.035, 0.3  # a sudden change of brightness, and the seconds that it takes to pass
LOST = 0.7  # seconds for which the view must be strange; a jolt passes sooner
DARK = 0.5  # the share of the light left, under which a blank view is a covered lens
SWAMPED = 0.8  # the share of the frame over which foreground means another view


class Segmentation(NamedTuple):
    mask: Mask
    #: The whole picture is changing: a light was switched, or the camera was moved or covered.
    disturbed: bool
    #: The view has just been found to be another: the camera was moved or covered.
    lost: bool


@node("background.adaptive")
class Adaptive:
    """Segment by colour samples and texture at each pixel, against shake, light and clutter.

    `sensitivity` divides every threshold. An object that stops stays foreground for `hold` seconds.
    """

    sensitivity: Positive = 1.0
    hold: Seconds = 120.0
    _scenery: Scenery | None = field(default=None, init=False)
    _aligner: Aligner = field(init=False)
    _mask: Mask = field(init=False)
    _shown: Mask = field(init=False)
    _light: float = field(default=1.0, init=False)
    _last: tuple[Image, Segmentation] | None = field(default=None, init=False)
    _waited: float = field(default=0.0, init=False)
    _lost: float = field(default=0.0, init=False)
    _switching: float = field(default=-1.0, init=False)

    def __call__(self, image: Image, clock: Clock) -> Segmentation:
        self._waited += clock.dt
        if self._last is not None and image is self._last[0]:  # an input held at a lower rate
            return self._last[1]._replace(lost=False)
        self._last, self._waited = (image, self._segment(to_planes(image), min(self._waited, 1))), 0
        return self._last[1]

    def _segment(self, frame: Image, dt: float) -> Segmentation:
        scenery = self._scenery or self._restart(frame)
        dx, dy, misfit = self._aligner.measure(frame[0], scenery.mean[0], scenery.age)
        planes = np.array([shifted(plane, dx, dy) for plane in frame]) if dx or dy else frame
        self._switching, self._light = self._switching - dt, self._light ** math.exp(-dt / 3)
        if abs((gain := light_gain(planes[0], scenery.mean[0], self._mask)) - 1) > 0.02:
            scenery.relight(gain)
            self._light *= gain
            self._switching = max(SWITCHING, 1.5 * dt) if abs(gain - 1) > STEP else self._switching
        found = scenery.compare(planes, self.sensitivity)
        mask = objects(_without_margin(found[0], dx, dy))
        shown = mask
        if self._switching > -dt:  # light falls unevenly: what appears with it is no object
            shown = touching(mask, self._shown)
            if self._switching <= 0:  # unless it moves
                mask, doubtful = touching(mask, shown | scenery.changed(planes)), mask
                scenery.absorb(planes, doubtful & ~mask)

        cover = int(np.count_nonzero(mask)) / mask.size
        growth = cover - np.count_nonzero(self._mask) / mask.size
        dark = self._light < DARK and planes[0, ::8, ::8].std() < 3
        self._lost = self._lost + dt if misfit > 0.8 or cover > SWAMPED or dark else 0
        relit = (
            misfit < 0.6 and not dark and (growth > 0.3 or _colour_switched(planes, scenery.mean))
        )
        relit |= (
            cover > 0.1
            and not dark
            and self._aligner.shows_through(planes[0], scenery.mean[0], mask)
        )
        if (lost := self._lost > LOST) or relit:
            self._restart(frame)
            return Segmentation(self._mask, True, lost)
        scenery.learn(planes, mask, found, dt, self.hold)
        self._mask, self._shown, mask = mask, shown, trimmed(shown, found[1])
        if dx or dy:
            mask = shifted(mask.view(np.uint8), -round(dx), -round(dy)).view(np.bool_)
        return Segmentation(
            mask & (cover <= SWAMPED), self._switching > 0 or cover > SWAMPED, False
        )

    def _restart(self, planes: Image) -> Scenery:
        self._scenery, self._aligner = Scenery(planes), Aligner(planes.shape[1:])
        self._mask = self._shown = np.zeros(planes.shape[1:], np.bool_)
        self._lost, self._light = 0, 1
        return self._scenery


def to_planes(image: Image) -> Image:
    """(3, h, w): Y, Cr and Cb."""
    planes = np.empty((3, *image.shape[:2]), np.uint8)
    cv2.split(cv2.cvtColor(to_rgb(image), cv2.COLOR_RGB2YCrCb), list(planes))
    return planes


def _colour_switched(planes: Image, mean: Planes) -> bool:
    """A camera that switches to or from infrared loses or gains all colour at once."""
    now, before = (np.abs(p[1:, ::16, ::16] - np.float32(128)).mean() for p in (planes, mean))
    return bool(min(now, before) < 0.7 and max(now, before) > 2)


def _without_margin(evidence: Image, dx: float, dy: float) -> Image:
    """The strip that a shift moved out of view takes the evidence next to it."""
    for lines, shift in ((evidence, dy), (evidence.T, dx)):
        width = math.ceil(abs(shift))
        if shift > 0.5:
            lines[-width:] = lines[-width - 1]
        elif shift < -0.5:
            lines[:width] = lines[width]
    return evidence
