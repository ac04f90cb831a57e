"""Tells an object that stands still from the ghost of one that has left."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Image, Map, Mask, kernel

STEP = 2  # pixels to either side of a region's border
PROVEN = 5.0  # seconds for which a background must have been seen before it is trusted


def ghosts(still: Mask, covered: Mask, planes: Image, mean: Any, seen: Map) -> Mask:
    """The still regions whose outline is in the background picture rather than in the frame.

    Only the stretches of outline that border on the background can be judged. Where that was seen
    only briefly, as under an object of the first frame, less proof is needed.
    """
    count, labels = cv2.connectedComponents(still.view(np.uint8), ltype=cv2.CV_32S)
    now, before, free, whole, time, area = _outlines(labels, count, covered, planes, mean, seen)
    young = time < PROVEN * area
    judged = free > np.maximum(3, np.where(young, 0.3, 0.6) * whole)
    gone = judged & (now < np.where(young, 1.3, 0.7) * before)
    return np.asarray(gone[labels]) if gone.any() else np.zeros_like(still)


@kernel
def _outlines(
    labels: Any, count: int, covered: Mask, planes: Image, mean: Any, seen: Map
) -> NDArray[np.float64]:
    sums, (height, width) = np.zeros((6, count)), labels.shape
    for y in range(STEP, height - STEP):
        for x in range(STEP, width - STEP):
            label = labels[y, x]
            if not label:
                continue
            sums[4, label] += seen[y, x]
            sums[5, label] += 1
            for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
                if labels[y + dy, x + dx] != label:
                    sums[3, label] += 1
                    v, u, j, i = y + STEP * dy, x + STEP * dx, y - STEP * dy, x - STEP * dx
                    if not covered[v, u]:
                        sums[2, label] += 1
                        for c in range(3):
                            sums[0, label] += abs(
                                np.float32(planes[c, j, i]) - np.float32(planes[c, v, u])
                            )
                            sums[1, label] += abs(mean[c, j, i] - mean[c, v, u])
    return sums
