"""Cleaning a mask, and finding its connected parts."""

from typing import Annotated, Any

import cv2
import numpy as np
from annotated_types import Ge, Le

from tectum import Boxes, Fraction, Mask, node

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
def blobs(mask: Mask, *, min_area: Fraction = 0.0005) -> Boxes:
    """A box around each connected part, if the box covers `min_area` of the frame."""
    rectangles = (cv2.boundingRect(contour) for contour in contours(mask))
    least = min_area * mask.size
    corners = [(x, y, x + w, y + h) for x, y, w, h in rectangles if w * h >= least]
    boxes = np.array(corners, np.float64).reshape(-1, 4) / (mask.shape[::-1] * 2)
    return Boxes(boxes, np.ones(len(boxes)))
