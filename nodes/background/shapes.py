"""From each pixel's evidence to the shapes of whole objects."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Image, Mask, kernel
from tectum.nodes.background.evidence import EVIDENT

STRONG = 165  # evidence that an object must have somewhere
MOSTLY = 0.55  # of the strongest difference nearby: a rim pixel with less is background
LEAST_AREA, LARGEST_HOLE, GAP = 0.0002, 0.02, 0.025  # shares of the frame, and of its longest side


@cache
def square(side: int) -> Image:
    return np.ones((side, side), np.uint8)


@cache
def _disc(side: int) -> Any:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))


def objects(evidence: Image) -> Mask:
    """The regions over the threshold that are strong somewhere, with gaps and holes closed."""
    smooth: Any = cv2.GaussianBlur(evidence, (5, 5), 0)
    found = _hysteresis(smooth, np.flatnonzero(smooth > STRONG), LEAST_AREA * evidence.size)
    gap = int(GAP * max(evidence.shape)) | 1
    x, y, w, h = cv2.boundingRect(found)
    if w:
        part = slice(max(0, y - gap), y + h + gap), slice(max(0, x - gap), x + w + gap)
        closed = cv2.morphologyEx(found[part], cv2.MORPH_CLOSE, _disc(gap))
        lines, tree = cv2.findContours(closed, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        inner = (line for line, links in zip(lines, tree[0], strict=True) if links[3] >= 0)
        holes = [line for line in inner if cv2.contourArea(line) < LARGEST_HOLE * evidence.size]
        found[part] = cv2.drawContours(closed, holes, -1, 1, cv2.FILLED)
    return found.view(np.bool_)


@kernel
def _hysteresis(evidence: Image, seeds: NDArray[np.intp], least: float) -> Image:
    """The connected parts over EVIDENT that have more than `least` pixels over STRONG."""
    height, width = evidence.shape
    levels = evidence.ravel()
    found = np.zeros(len(levels), np.uint8)
    visited = np.zeros(len(levels), np.bool_)
    part = np.empty(len(levels), np.int32)
    for seed in seeds:
        if visited[seed]:
            continue
        part[0] = seed
        visited[seed] = True
        size = 1
        done = strong = 0
        while done < size:
            y, x = divmod(part[done], width)
            strong += levels[part[done]] > STRONG
            done += 1
            for j in range(max(0, y - 1), min(height, y + 2)):
                for i in range(j * width + max(0, x - 1), j * width + min(width, x + 2)):
                    if levels[i] > EVIDENT and not visited[i]:
                        visited[i] = True
                        part[size] = i
                        size += 1
        if strong > least:
            for i in part[:size]:
                found[i] = 1
    return found.reshape(height, width)


def touching(mask: Mask, seeds: Mask) -> Mask:
    """The connected parts of the mask that hold a seed."""
    labels = cv2.connectedComponents(mask.view(np.uint8))[1]
    return np.isin(labels, np.unique(labels[seeds & mask]))


def trimmed(mask: Mask, distance: Any) -> Mask:
    """Drop the rim pixels that are mostly background: blur makes a vivid object look larger."""
    size = cv2.convertScaleAbs(distance)
    own = size > cv2.convertScaleAbs(cv2.dilate(size, square(5)), alpha=MOSTLY)
    return np.asarray(mask & (own | cv2.erode(mask.view(np.uint8), _disc(3)).view(np.bool_)))
