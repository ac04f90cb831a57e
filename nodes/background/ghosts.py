"""Tells an object that stands still from a ghost, and from a patch of light."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Image, Map, Mask, kernel
from tectum.nodes.camera.alignment import gradient_at

STEP = 2  # pixels to either side of a region's border
PROVEN = 5.0  # seconds for which a background must have been seen before it is trusted
#: For an unproven background and a proven one: the share of an outline that must border on the
#: background, and the ratio of its contrast in the frame to that in the model that makes a ghost.
VISIBLE, FAINT = (0.3, 0.6), (1.3, 0.7)
SAME_EDGES = 0.6  # the correlation of a region's gradients with the model's that makes it light
LEAST_PATCH = 0.02  # of the frame; a smaller region may agree with the model by chance
# The sums that are taken over each region.
NOW, BEFORE, FREE, BORDER, SEEN, AREA, PRODUCT, OWN, USUAL = range(9)


def ghosts(still: Mask, covered: Mask, planes: Image, mean: Any, seen: Map) -> Mask:
    """The still regions whose outline is in the model and not the frame, or that hide nothing."""
    count, labels = cv2.connectedComponents(still.view(np.uint8), ltype=cv2.CV_32S)
    sums = _measure(np.flatnonzero(still), labels, count, covered, planes, mean, seen)
    young = sums[SEEN] < PROVEN * sums[AREA]
    judged = sums[FREE] > np.maximum(3, np.where(young, *VISIBLE) * sums[BORDER])
    gone = judged & (sums[NOW] < np.where(young, *FAINT) * sums[BEFORE])
    same = sums[PRODUCT] > SAME_EDGES * np.sqrt(sums[OWN] * sums[USUAL])
    gone |= same & (sums[AREA] > LEAST_PATCH * still.size)
    return np.asarray(gone[labels]) if gone.any() else np.zeros_like(still)


@kernel
def _measure(
    places: NDArray[np.intp],
    labels: Any,
    count: int,
    covered: Mask,
    planes: Image,
    mean: Any,
    seen: Map,
) -> NDArray[np.float64]:
    sums = np.zeros((USUAL + 1, count))
    height, width = labels.shape
    grey, usual = planes[0], mean[0]
    for place in places:
        y, x = divmod(place, width)
        if not (STEP <= y < height - STEP and STEP <= x < width - STEP):
            continue
        label = labels[y, x]
        across, down = gradient_at(grey, y, x)
        usual_across, usual_down = gradient_at(usual, y, x)
        sums[PRODUCT, label] += across * usual_across + down * usual_down
        sums[OWN, label] += across**2 + down**2
        sums[USUAL, label] += usual_across**2 + usual_down**2
        sums[SEEN, label] += seen[y, x]
        sums[AREA, label] += 1
        for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            if labels[y + dy, x + dx] == label:
                continue
            sums[BORDER, label] += 1
            out_y, out_x = y + STEP * dy, x + STEP * dx
            in_y, in_x = y - STEP * dy, x - STEP * dx
            if not covered[out_y, out_x]:
                sums[FREE, label] += 1
                for c in range(3):
                    inner = np.float32(planes[c, in_y, in_x])
                    sums[NOW, label] += abs(inner - np.float32(planes[c, out_y, out_x]))
                    sums[BEFORE, label] += abs(mean[c, in_y, in_x] - mean[c, out_y, out_x])
    return sums
