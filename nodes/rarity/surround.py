"""Surroundedness, as in Boolean Map Saliency (Zhang and Sclaroff 2016)."""

from typing import Any

import cv2
import numpy as np

from tectum import Image, Map, Maps, node
from tectum.nodes.rarity.grid import halved, on_grid, stacked, whitened


@node("rarity.surround")
def surround(lab: Maps) -> Maps:
    """Over every threshold of each whitened colour: the regions that do not touch the border.

    Each threshold's regions are scaled to unit norm, so small ones count for more. One grey-level
    reconstruction serves all thresholds at once.
    """
    half = halved(stacked(lab))
    planes = whitened(half.reshape(-1, len(lab)), 2e-4).T.reshape(len(lab), *half.shape[:2])
    bytes_: list[Any] = [
        cv2.normalize(p, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U) for p in planes
    ]
    levels = np.array([signed for plane in bytes_ for signed in (plane, 255 - plane)])
    found: dict[str, Any] = {}
    for index, (values, flood) in enumerate(zip(levels, _flood(levels), strict=True)):
        enclosed = _enclosed(values, flood) * np.float32(min(1, np.ptp(planes[index // 2])))
        found[list(lab)[index // 2] + "+-"[index % 2]] = cv2.dilate(
            enclosed, np.ones((3, 3), np.uint8)
        )
    found["all"] = sum(found.values())
    return {name: np.sqrt(values) for name, values in on_grid(lab, found).items()}


def _flood(levels: Image) -> Image:
    """For a stack of planes: the highest threshold at which each pixel is joined to the border.

    The planes are grown as one tall picture. Their borders are at their own level already, so
    nothing leaks from one to the next.
    """
    grown, cross = levels.copy(), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    grown[:, 1:-1, 1:-1] = 0
    flood, limit = (stack.reshape(-1, levels.shape[2]) for stack in (grown, levels))
    for _ in range(max(levels.shape[1:])):  # what only a longer maze reaches counts as enclosed
        cv2.min(cv2.dilate(flood, cross), limit, flood)
    return grown


def _enclosed(values: Image, flood: Image) -> Map:
    """A pixel is enclosed at the thresholds above its flood level, up to its own value."""
    starts, stops = (
        cv2.calcHist([plane], [0], None, [256], [0, 256]).ravel() for plane in (flood, values)
    )
    areas = np.r_[0, np.cumsum(starts - stops)[:-1]] / values.size
    worth = (np.cumsum((areas > 0) / np.sqrt(areas + 0.002)) / 255).astype(np.float32)
    return np.asarray(cv2.LUT(values, worth) - cv2.LUT(flood, worth), np.float32)
