"""Surroundedness, as in Boolean Map Saliency (Zhang and Sclaroff 2016)."""

from typing import Any

import cv2
import numpy as np

from tectum import Image, Map, Maps, kernel, node
from tectum.nodes.rarity.grid import halved, on_grid, stacked, whitened

SWEEPS = 2  # down and up; a region that only a longer maze joins to the border counts as enclosed


@node("rarity.surround")
def surround(lab: Maps) -> Maps:
    """Over every threshold of each whitened colour: the regions that do not touch the border.

    Each threshold's regions are scaled to unit norm, so small ones count for more. One grey-level
    reconstruction serves all thresholds at once.
    """
    half = halved(stacked(lab))
    planes = whitened(half.reshape(-1, len(lab)), 2e-4).T.reshape(len(lab), *half.shape[:2])
    found: dict[str, Any] = {}
    for name, plane in zip(lab, planes, strict=True):
        levels: Any = cv2.normalize(plane, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        for sign, values in (("+", levels), ("-", 255 - levels)):
            enclosed = _enclosed(values, _flood(values)) * np.float32(min(1, np.ptp(plane)))
            found[name + sign] = cv2.dilate(enclosed, np.ones((3, 3), np.uint8))
    found["all"] = sum(found.values())
    return {name: np.sqrt(values) for name, values in on_grid(lab, found).items()}


@kernel
def _flood(values: Image) -> Image:
    """The highest threshold at which each pixel is still joined to the border."""
    (height, width), out = values.shape, values.copy()
    out[1:-1, 1:-1] = 0
    for _ in range(SWEEPS):
        for y in range(1, height - 1):
            for x in range(1, width - 1):
                out[y, x] = min(values[y, x], max(out[y, x], out[y - 1, x], out[y, x - 1]))
        for y in range(height - 2, 0, -1):
            for x in range(width - 2, 0, -1):
                out[y, x] = min(values[y, x], max(out[y, x], out[y + 1, x], out[y, x + 1]))
    return out


@kernel
def _enclosed(values: Image, flood: Image) -> Map:
    """A pixel is enclosed at the thresholds above its flood level, up to its own value."""
    changes, own, low = np.zeros(257), values.ravel(), flood.ravel()
    for i in range(len(own)):
        changes[low[i] + 1] += 1
        changes[own[i] + 1] -= 1
    areas = np.cumsum(changes) / len(own)
    worth = np.cumsum((areas > 0) / np.sqrt(areas + 0.002)) / 255
    out = np.empty(len(own), np.float32)
    for i in range(len(own)):
        out[i] = worth[own[i]] - worth[low[i]]
    return out.reshape(values.shape)
