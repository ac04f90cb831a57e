"""The abnormal regions of each frame, and the tracks that they belong to."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Mask, Truth
from tectum.nodes.track.overlap import Table


class TrueRegions(NamedTuple):
    tracks: list[int]
    boxes: Table  # (n, 4), as fractions
    #: For a mask: its regions, numbered from 1. Otherwise the regions are the boxes.
    labels: NDArray[Any] | None = None

    def pixels(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        """(regions, pixels) at this shape. A box has at least one pixel."""
        height, width = shape
        if self.labels is not None:
            numbers = np.arange(1, len(self.tracks) + 1)
            return np.asarray(numbers[:, None] == sampled(self.labels, shape).ravel())
        masks = np.zeros((len(self.tracks), height, width), bool)
        for mask, (x0, y0, x1, y1) in zip(masks, self.boxes.tolist(), strict=True):
            mask[_span(y0, y1, height), _span(x0, x1, width)] = True
        return masks.reshape(len(masks), height * width)


NONE = TrueRegions([], np.zeros((0, 4)))


class RegionReader:
    """Boxes have their tracks. A mask's region takes that of the last frame's it overlaps most."""

    def __init__(self) -> None:
        self._before = NONE
        self._count = 0

    def read(self, truth: Truth) -> TrueRegions:
        if truth.tracks is not None:
            boxes = np.ascontiguousarray(truth.tracks.boxes, np.float64)
            return TrueRegions(truth.tracks.ids.tolist(), boxes)
        self._before = self._of_mask(truth.mask) if truth.mask is not None else NONE
        return self._before

    def _of_mask(self, mask: Mask) -> TrueRegions:
        pixels = np.ascontiguousarray(mask).view(np.uint8)
        left, top, across, down = cv2.boundingRect(pixels)
        if not across:
            return NONE
        window = np.s_[top : top + down, left : left + across]
        labels = np.zeros(mask.shape, np.int32)
        _, labels[window], stats, _ = cv2.connectedComponentsWithStats(pixels[window])
        corners = stats[1:, :2] + (left, top)
        boxes = np.hstack([corners, corners + stats[1:, 2:4]])
        tracks = [self._track(labels, n, box) for n, box in enumerate(boxes.tolist(), 1)]
        return TrueRegions(tracks, boxes / (mask.shape[::-1] * 2), labels)

    def _track(self, labels: NDArray[Any], number: int, box: list[int]) -> int:
        window = np.s_[box[1] : box[3], box[0] : box[2]]
        if self._before.labels is not None:
            under = np.bincount(self._before.labels[window][labels[window] == number])[1:]
            if under.any():
                return self._before.tracks[under.argmax()]
        self._count += 1
        return self._count


def sampled(values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """The value at the middle of each cell, so that no peak is averaged down."""
    return cv2.resize(values, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def _span(start: float, end: float, length: int) -> slice:
    first = min(max(math.floor(start * length + 0.5), 0), length - 1)
    return slice(first, max(math.floor(end * length + 0.5), first + 1))
