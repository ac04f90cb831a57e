"""The scene as it last stood still, and the regions in which it has settled differently."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Box, Image, Map, Mask, kernel, to_grey
from tectum.nodes.background.shapes import square
from tectum.nodes.camera.light import LEAST_GAIN, gain_table, light_gain
from tectum.nodes.casts import F32
from tectum.nodes.visits.regions import without_light

SETTLE = 3.0  # seconds for which a region must be still
#: Colours differ by this many levels in some channel, plus this share of the brighter one.
NOISE, CONTRAST = 6.0, 0.06
#: A change is this many times that, so that no pixel can both be still and have just changed.
PLAINLY = 2.0
LEAST_AREA = 0.0004  # of the frame
DRIFT = 0.25  # the share of a slight difference that the settled picture takes on at each look
JOINED = 1.0  # the pixels of a region that may border on motion, in square roots of its area
REVERT = 120.0  # seconds after a change, within which its undoing is no new one


@dataclass(frozen=True, eq=False)
class Region:
    box: Box
    mask: Mask
    #: The whole scene as it stood before.
    before: Image
    since: float
    #: The seconds for which what it replaces had stood still.
    stood: float
    #: It undoes a recent change.
    reverts: bool
    #: What it replaces came with a recent change.
    recent: bool


@kernel
def excess(a: Image, b: Image) -> Map:
    """Each pixel's largest difference in any channel, as a multiple of what noise may give."""
    first, second = a.ravel(), b.ravel()
    ratios = np.empty(len(first), np.float32)
    for i in range(len(first)):
        high = F32(max(first[i], second[i]))
        ratios[i] = (high - F32(min(first[i], second[i]))) / (F32(NOISE) + F32(CONTRAST) * high)
    out = np.empty(len(first) // 3, np.float32)
    for i in range(len(out)):
        out[i] = max(ratios[3 * i], ratios[3 * i + 1], ratios[3 * i + 2])
    return out.reshape(a.shape[:2])


@kernel
def _count_stillness(moved: Mask, differing: Mask, still: Map, stood: Map, dt: np.float32) -> None:
    for y in range(len(moved)):
        for x in range(moved.shape[1]):
            still[y, x] = (still[y, x] + dt) * F32(not moved[y, x])
            stood[y, x] = max(stood[y, x], still[y, x] * F32(not differing[y, x]))


def differs(a: Image, b: Image, places: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Whether two pictures differ at each of these flat places."""
    first, second = (picture.reshape(-1, 3)[None, places] for picture in (a, b))
    return np.asarray(excess(first, second)[0] > 1)


class SettledScene:
    """A dual background (Porikli, Ivanov and Haga 2008): one picture lags, and one keeps up."""

    def __init__(self, picture: Image, time: float) -> None:
        shape = picture.shape[:2]
        self._settled: Any = picture.copy()
        self._latest: Any = picture.copy()
        self._earlier: Any = picture.copy()  # as it was before its recent changes
        # Seconds for which a pixel has been still, and the longest so in the settled picture.
        self._still, self._stood = np.zeros((2, *shape), np.float32)
        self._changed = np.full(shape, -np.inf)
        self._nowhere = np.zeros(shape, np.bool_)
        self._time = time

    def update(self, picture: Image, time: float) -> list[Region]:
        """The regions that have now settled. From here on, they are the scene."""
        differing = self._follow(picture, time)
        changed = differing & (self._still >= SETTLE / 2)
        ripe = changed & (self._still >= SETTLE)
        if np.count_nonzero(ripe) < LEAST_AREA * ripe.size:
            return []
        before = self._settled.copy()
        evidence = without_light(changed, picture, before)
        relit = changed & (evidence == 0)
        cv2.copyTo(picture, relit.view(np.uint8), self._settled)
        closed = cv2.morphologyEx(evidence, cv2.MORPH_CLOSE, square(5))
        count, labels = cv2.connectedComponents(closed)
        places = np.flatnonzero(closed > 0)
        owners: Any = labels.ravel()[places]
        settled = np.bincount(owners, ripe.ravel()[places], count) > 0
        areas = np.bincount(owners, minlength=count)
        # A region waits while it is joined to something that moves, such as a bag to its owner.
        moving = cv2.morphologyEx((differing & ~changed).view(np.uint8), cv2.MORPH_OPEN, square(3))
        beside = cv2.dilate(moving, square(5)).ravel()[places]
        settled &= np.bincount(owners, beside, count) < JOINED * np.sqrt(areas)
        chosen = np.flatnonzero(settled & (areas >= LEAST_AREA * ripe.size))
        regions = [self._region(places[owners == n], picture, before) for n in chosen]
        self._accept(places[settled[owners]], picture, before)
        return regions

    def _follow(self, picture: Image, time: float) -> Mask:
        """Where the picture differs from the settled one."""
        gain = light_gain(to_grey(picture), to_grey(self._settled), self._nowhere)
        if abs(gain - 1) > LEAST_GAIN:
            for own in (self._settled, self._latest, self._earlier):
                cv2.LUT(own, gain_table(gain), own)
        moved = excess(picture, self._latest) > 1
        differing = excess(picture, self._settled) > PLAINLY
        cv2.copyTo(picture, moved.view(np.uint8), self._latest)
        blend = cv2.addWeighted(self._settled, 1 - DRIFT, picture, DRIFT, 0)
        cv2.copyTo(blend, (~differing).view(np.uint8), self._settled)
        _count_stillness(moved, differing, self._still, self._stood, F32(time - self._time))
        self._time = time
        return differing

    def _region(self, places: NDArray[np.intp], picture: Image, before: Image) -> Region:
        recent = self._changed.ravel()[places] > self._time - REVERT
        undone = recent & ~differs(picture, self._earlier, places)
        mask = np.zeros_like(self._nowhere)
        mask.ravel()[places] = True
        return Region(
            box=box_around(mask),
            mask=mask,
            before=before,
            since=self._time
            - float(np.clip(np.median(self._still.ravel()[places]), SETTLE, 2 * SETTLE)),
            stood=float(np.median(self._stood.ravel()[places])),
            reverts=bool(undone.mean() > 0.5),
            recent=bool(recent.mean() > 0.5),
        )

    def _accept(self, places: NDArray[np.intp], picture: Image, before: Image) -> None:
        first = places[self._changed.ravel()[places] < self._time - REVERT]
        self._earlier.reshape(-1, 3)[first] = before.reshape(-1, 3)[first]
        self._settled.reshape(-1, 3)[places] = picture.reshape(-1, 3)[places]
        self._changed.ravel()[places] = self._time
        self._stood.ravel()[places] = 0


def box_around(mask: Mask) -> Box:
    x, y, w, h = cv2.boundingRect(mask.view(np.uint8))
    height, width = mask.shape
    return x / width, y / height, (x + w) / width, (y + h) / height
