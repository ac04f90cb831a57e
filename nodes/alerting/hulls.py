"""Convex hulls of the moving objects."""

from typing import Annotated, Any

import cv2
import numpy as np
from annotated_types import Ge

from tectum import (
    Fraction,
    LevelChanges,
    LevelMasks,
    Levels,
    NonNegative,
    Region,
    Regions,
    node,
    resize,
)
from tectum.nodes.motion.blobs import contours


@node("alerting.hulls")
def hulls(
    masks: LevelMasks,
    derivative: LevelChanges,
    pyramid: Levels,
    *,
    theta3: NonNegative = 25,
    theta4: NonNegative = 30,
    start: Annotated[int, Ge(0)] = 1,
    min_area: Fraction = 0.0005,
) -> Regions:
    """For each region of level `start`, the hull of its points of strong change and contrast.

    Each finer level searches only within the hull of the one above. If it finds too few points,
    as on a soft edge, that hull stands.
    """
    strong = [
        (cv2.convertScaleAbs(resize(change, mask.shape)) > theta3)
        & (cv2.convertScaleAbs(cv2.Laplacian(resize(grey, mask.shape), cv2.CV_16S)) > theta4)
        for mask, change, grey in zip(masks[: start + 1], derivative, pyramid, strict=False)
    ]
    start = len(strong) - 1
    mask, found = np.zeros(masks[0].shape, np.uint8), []
    least = max(1, min_area * mask.size)
    for window in _convex_parts(masks[start]):
        hull = None
        for level in range(start, -1, -1):
            finer = _hull_within(window, strong[level], margin=int(level < start))
            if finer is not None and cv2.contourArea(finer) * 4**level >= least:
                window, hull = finer, finer * 2**level
            window = 2 * window
        if hull is not None:
            area = cv2.contourArea(hull)
            cv2.fillConvexPoly(mask, hull, 1)
            found.append((area, (hull[:, 0] + 0.5) / mask.shape[::-1]))
    total = sum(area for area, _ in found)
    found.sort(key=lambda pair: -pair[0])
    return Regions(mask.view(np.bool_), tuple(Region(line, area / total) for area, line in found))


def _convex_parts(mask: Any) -> list[Any]:
    """Objects are taken to be convex, so regions whose hulls touch are parts of one."""
    filled = np.zeros(mask.shape, np.uint8)
    for contour in contours(mask):
        cv2.fillConvexPoly(filled, cv2.convexHull(contour), 1)
    return contours(filled.view(np.bool_))


def _hull_within(window: Any, points: Any, margin: int) -> Any:
    """The margin makes up for the pixel that projecting from the level above loses."""
    x, y, width, height = cv2.boundingRect(window)
    left, top = max(0, x - 2 * margin), max(0, y - 2 * margin)
    inside = points[top : y + height + 2 * margin, left : x + width + 2 * margin]
    stencil = np.zeros(inside.shape, np.uint8)
    cv2.fillPoly(stencil, [window - (left, top)], 1)
    cv2.polylines(stencil, [window - (left, top)], True, 1, 1 + 2 * margin)
    chosen = cv2.findNonZero(stencil & inside)
    return (
        None
        if chosen is None
        else cv2.convexHull(chosen).reshape(-1, 1, 2) + np.array((left, top), np.int32)
    )
