"""From a saliency map to regions, and the history of those attended (Milanese 1995)."""

from dataclasses import field
from typing import cast

import cv2
import numpy as np

from tectum import (
    Count,
    Fraction,
    Lazy,
    Map,
    Maps,
    Mask,
    Region,
    Regions,
    node,
    resize,
    to_unit_range,
)
from tectum.nodes.maps.shaping import gaussian
from tectum.nodes.motion.blobs import contours


@node("attention.regions")
def regions(saliency: Map, *, threshold: Fraction = 0.5) -> Regions:
    """The connected parts of the map above `threshold` of its range, by their summed saliency."""
    unit = to_unit_range(saliency)
    mask = unit > threshold
    _, labels = cv2.connectedComponents(mask.view(np.uint8))
    shares = np.bincount(np.asarray(labels, np.intp).ravel(), unit.ravel()) / (unit.sum() or 1)
    found = [
        Region((line[:, 0] + 0.5) / mask.shape[::-1], float(shares[labels[*line[0, 0, ::-1]]]))
        for line in contours(mask)
    ]
    return Regions(mask, tuple(sorted(found, key=lambda region: -region.share)))


@node("attention.top_regions")
def top_regions(saliency: Map, *, count: Count = 5, coverage: Fraction = 0.5) -> Regions:
    """The `count` strongest parts of the smallest area with `coverage` of all the attention."""
    smooth = to_unit_range(
        resize(saliency, tuple(4 * side for side in saliency.shape))
        if saliency.size < 1e4
        else saliency
    )
    levels = np.sort(smooth.ravel())[::-1]
    last = int(np.searchsorted(levels.cumsum(), coverage * levels.sum()))
    found = regions(smooth, threshold=float(levels[min(last, len(levels) - 1)]))
    return Regions(found.mask, found.items[:count])


@node("attention.history")
class History:
    """Inhibit the maps wherever attention has been, so that it moves on.

    Wire `attended` to previous(regions). The inhibition reaches `margin` of the longest side
    beyond a region, and loses `fade` of its strength at each step.
    """

    margin: Fraction = 0.06
    fade: Fraction = 0.01
    _history: Map | None = field(default=None, init=False)

    def __call__(self, maps: Maps, attended: Regions | None = None) -> Maps:
        if attended is None:
            return maps
        visited = self._widened(resize(attended.mask, next(iter(maps.values())).shape))
        before = 0 if self._history is None else self._history * np.float32(1 - self.fade)
        self._history = np.maximum(before, visited)
        return {name: values * (1 - self._history) for name, values in maps.items()}

    def _widened(self, mask: Mask) -> Map:
        reach = self.margin * max(mask.shape)
        distance = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5)
        return gaussian(cast(Map, (distance <= reach).astype(np.float32)), reach / 4)


@node("attention.prefer")
def prefer(first: Regions, otherwise: Lazy[Regions]) -> Regions:
    """The first regions if there are any. Only if there are none are the others computed."""
    return first or otherwise()
