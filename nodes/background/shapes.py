"""From each pixel's evidence to the shapes of whole objects."""

from typing import Any

import cv2
import numpy as np

from tectum import Image, Mask
from tectum.nodes.background.evidence import EVIDENT

STRONG = 165  # evidence that an object must have somewhere
LEAST_AREA, LARGEST_HOLE, GAP = 0.0002, 0.02, 0.025  # shares of the frame, and of its longest side


def square(side: int) -> Image:
    return np.ones((side, side), np.uint8)


def objects(evidence: Image) -> Mask:
    """The regions over the threshold that are strong somewhere, with gaps and holes closed."""
    smooth = cv2.GaussianBlur(evidence, (5, 5), 0)
    over, least = (smooth > EVIDENT).view(np.uint8), LEAST_AREA * evidence.size
    found, gap = np.zeros_like(over), int(GAP * max(evidence.shape)) | 1
    for line in cv2.findContours(over, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(line)
        if w * h > least and np.count_nonzero(smooth[y : y + h, x : x + w] > STRONG) > least:
            cv2.drawContours(found, [line], 0, 1, cv2.FILLED)
    x, y, w, h = cv2.boundingRect(found)
    if w:
        part = slice(max(0, y - gap), y + h + gap), slice(max(0, x - gap), x + w + gap)
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (gap, gap))
        closed = cv2.morphologyEx(found[part] & over[part], cv2.MORPH_CLOSE, disc)
        lines, tree = cv2.findContours(closed, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        inner = (line for line, links in zip(lines, tree[0], strict=True) if links[3] >= 0)
        holes = [line for line in inner if cv2.contourArea(line) < LARGEST_HOLE * evidence.size]
        found[part] = cv2.drawContours(closed, holes, -1, 1, cv2.FILLED)
    return found.view(np.bool_)


def touching(mask: Mask, seeds: Mask) -> Mask:
    """The connected parts of the mask that hold a seed."""
    labels = cv2.connectedComponents(mask.view(np.uint8))[1]
    return np.isin(labels, np.unique(labels[seeds & mask]))


def trimmed(mask: Mask, distance: Any) -> Mask:
    """Drop the rim pixels that are mostly background: blur makes a vivid object look larger."""
    size = cv2.convertScaleAbs(distance)
    own = size > cv2.convertScaleAbs(cv2.dilate(size, square(5)), alpha=0.55)
    return np.asarray(mask & (own | cv2.erode(mask.view(np.uint8), square(3)).view(np.bool_)))
