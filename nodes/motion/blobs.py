"""Cleaning a mask, and finding its connected parts."""

from typing import Annotated, Any

import cv2
import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from tectum import Boxes, Fraction, Image, Mask, kernel, node

Radius = Annotated[int, Ge(0), Le(100)]


@node("motion.morphology")
def morphology(mask: Mask, *, opening: Radius = 1, closing: Radius = 2) -> Mask:
    """Remove specks, then close gaps. The radii are in pixels."""
    pixels: Any = mask.view(np.uint8)
    for operation, radius in ((cv2.MORPH_OPEN, opening), (cv2.MORPH_CLOSE, closing)):
        pixels = cv2.morphologyEx(pixels, operation, np.ones((2 * radius + 1,) * 2, np.uint8))
    cleaned: Mask = pixels.view(np.bool_)
    return cleaned


def contours(mask: Mask) -> list[Any]:
    """The outer contour of each connected part, in pixels."""
    return list(
        cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    )


@node("motion.blobs")
def blobs(mask: Mask, *, min_area: Fraction = 0.0005, neck: Fraction = 0) -> Boxes:
    """A box around each connected part, if the box covers `min_area` of the frame.

    Upright shapes that stand side by side, as two walkers do, are cut apart where the height
    between them falls under `neck` of theirs.
    """
    corners, least = [], min_area * mask.size
    for contour in contours(mask):
        x, y, w, h = cv2.boundingRect(contour)
        if w * h >= 2 * least and neck:
            own: Any = np.zeros((h, w), np.uint8)
            cv2.drawContours(own, [contour], 0, 1, cv2.FILLED, offset=(-x, -y))
            corners += np.add(_pieces(own, neck), (x, y, x, y)).tolist()
        elif w * h >= least:
            corners.append([x, y, x + w, y + h])
    boxes = np.array(corners, np.float64).reshape(-1, 4) / (mask.shape[::-1] * 2)
    return Boxes(boxes, np.ones(len(boxes)))


@kernel
def _pieces(shape: Image, neck: float) -> NDArray[np.int64]:
    (height, width), heights = shape.shape, np.zeros(shape.shape[1])
    for y in range(height):
        for x in range(width):
            heights[x] += shape[y, x]
    boxes, count = np.zeros((width, 4), np.int64), 0
    start, peak, valley = 0, 0.0, 0
    for x in range(width + 1):
        tall = 0.0 if x == width else min(peak, heights[x])
        upright = tall > 0.45 * height and peak > 1.5 * (valley - start)
        if x == width or (upright and heights[valley] < neck * tall):
            stop = width if x == width else valley
            rows = np.flatnonzero(shape[:, start:stop].sum(axis=1))
            boxes[count, 0], boxes[count, 1], boxes[count, 2], boxes[count, 3] = (
                start,
                rows[0],
                stop,
                rows[-1] + 1,
            )
            count, start, peak = count + 1, stop, 0.0
        if x < width and heights[x] > peak:
            peak, valley = heights[x], x
        elif x < width and heights[x] < heights[valley]:
            valley = x
    return boxes[:count]
