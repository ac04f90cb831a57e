"""From each pixel's evidence to the shapes of whole objects."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Image, Mask, kernel
from tectum.nodes.background.evidence import EVIDENT
from tectum.nodes.background.runs import Run, connected, fill_holes, gaps_between, paint, runs_of
from tectum.nodes.casts import F32, INDEX

STRONG = 165  # evidence that an object must have somewhere
MOSTLY = 0.55  # of the strongest difference nearby: a rim pixel with less is background
NEARBY = 2  # pixels to each side
SATURATED = 255  # a larger difference counts as this
LEAST_AREA, LARGEST_HOLE, GAP = 0.0002, 0.02, 0.025  # shares of the frame, and of its longest side


@cache
def square(side: int) -> Image:
    return np.ones((side, side), np.uint8)


@cache
def _disc(side: int) -> NDArray[np.intp]:
    """How far each row of a disc reaches to either side."""
    rows = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    return np.asarray(np.count_nonzero(rows, axis=1) // 2)


def objects(evidence: Image) -> Mask:
    """The regions over the threshold that are strong somewhere, with gaps and holes closed."""
    smooth: Any = cv2.GaussianBlur(evidence, (5, 5), 0)
    found = _hysteresis(smooth, LEAST_AREA * evidence.size)
    _close(found, _disc(int(GAP * max(evidence.shape)) | 1))
    fill_holes(found, LARGEST_HOLE * evidence.size)
    return found


@kernel
def _hysteresis(evidence: Image, least: float) -> Mask:
    """The connected parts over EVIDENT that have more than `least` pixels over STRONG."""
    found = np.zeros(evidence.shape, np.bool_)
    for part in connected(runs_of(evidence > np.uint8(EVIDENT)), 8):
        strong = 0
        for y, start, stop in part:
            for x in range(INDEX(start), INDEX(stop)):
                strong += evidence[y, x] > STRONG
        if strong > least:
            paint(found, part)
    return found


@kernel
def _close(mask: Mask, disc: NDArray[np.intp]) -> None:
    """Morphological closing: dilate the mask, and then what is left of the background."""
    _dilate(mask, runs_of(mask), disc, True)
    _dilate(mask, gaps_between(runs_of(mask), *mask.shape), disc, False)


@kernel
def _dilate(mask: Mask, runs: list[Run], disc: NDArray[np.intp], value: bool) -> None:
    radius = len(disc) // 2
    for y, start, stop in runs:
        for row in range(max(0, y - radius), min(len(mask), y + radius + 1)):
            reach = disc[row - y + radius]
            mask[row, max(0, start - reach) : stop + reach] = value


def touching(mask: Mask, seeds: Mask) -> Mask:
    """The connected parts of the mask that hold a seed."""
    labels = cv2.connectedComponents(mask.view(np.uint8))[1]
    return np.isin(labels, np.unique(labels[seeds & mask]))


@kernel
def trimmed(mask: Mask, distance: NDArray[np.int16]) -> Mask:
    """Drop the rim pixels that are mostly background: blur makes a vivid object look larger."""
    height, width = mask.shape
    kept = mask.copy()
    for y, start, stop in runs_of(mask):
        above, below = INDEX(max(0, y - 1)), INDEX(min(height - 1, y + 1))
        for x in range(start, stop):
            end = (x == start and x > 0) or (x == stop - 1 and stop < width)
            if end or not (mask[above, INDEX(x)] & mask[below, INDEX(x)]):
                strongest = min(SATURATED, _strongest_nearby(distance, y, x))
                kept[y, x] = distance[y, x] > np.rint(F32(MOSTLY) * F32(strongest))
    return kept


@kernel
def _strongest_nearby(distance: NDArray[np.int16], y: int, x: int) -> int:
    height, width = distance.shape
    strongest = 0
    for dy in range(-NEARBY, NEARBY + 1):
        row = INDEX(min(height - 1, max(0, y + dy)))
        for dx in range(-NEARBY, NEARBY + 1):
            strongest = max(strongest, distance[row, INDEX(min(width - 1, max(0, x + dx)))])
    return strongest
