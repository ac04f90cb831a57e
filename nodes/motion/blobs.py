"""Cleaning a mask, and finding its connected parts."""

from typing import Annotated, Any

import cv2
import numpy as np
from annotated_types import Ge, Le

from tectum import Boxes, Fraction, Mask, kernel, node
from tectum.nodes.background.runs import Bounds, Run, bounds_of, connected, fill_holes, runs_of

Radius = Annotated[int, Ge(0), Le(100)]
#: Shapes are upright if they reach this share of their part's height, and the first of them is
#: this many times as tall as it is wide.
TALL, SLENDER = 0.45, 1.5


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
    corners = _boxes(mask.copy(), min_area * mask.size, float(neck))
    boxes = np.array(corners, np.float64).reshape(-1, 4) / (mask.shape[::-1] * 2)
    return Boxes(boxes, np.ones(len(boxes)))


@kernel
def _boxes(mask: Mask, least: float, neck: float) -> list[Bounds]:
    """In pixels, from the bottom of the frame up. The mask's holes are filled."""
    fill_holes(mask, np.inf)
    boxes: list[Bounds] = []
    parts = connected(runs_of(mask), 8)
    parts.reverse()
    for part in parts:
        left, top, right, bottom = bounds_of(part)
        area = (right - left) * (bottom - top)
        if area >= 2 * least and neck:
            boxes.extend(_pieces(part, neck))
        elif area >= least:
            boxes.append((left, top, right, bottom))
    return boxes


@kernel
def _pieces(part: list[Run], neck: float) -> list[Bounds]:
    """The boxes of a part, cut at each valley in the heights of its columns that is a neck."""
    left, top, right, bottom = bounds_of(part)
    heights = np.zeros(right, np.int64)
    for _, start, stop in part:
        for x in range(start, stop):
            heights[x] += 1
    boxes = []
    cut = valley = left
    peak = 0
    for x in range(left, right):
        tall = min(peak, heights[x])
        upright = tall > TALL * (bottom - top) and peak > SLENDER * (valley - cut)
        if upright and heights[valley] < neck * tall:
            boxes.append(_bounds_between(part, cut, valley))
            cut = valley
            peak = 0
        if heights[x] > peak:
            peak = heights[x]
            valley = x
        elif heights[x] < heights[valley]:
            valley = x
    boxes.append(_bounds_between(part, cut, right))
    return boxes


@kernel
def _bounds_between(part: list[Run], left: int, right: int) -> Bounds:
    rows = [y for y, start, stop in part if start < right and stop > left]
    return left, rows[0], right, rows[-1] + 1
