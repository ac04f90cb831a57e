"""Turns masks, flow, boxes, tracks and regions into Maps, so that they can feed a fusion."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Boxes, Image, Map, Mask, Regions, TileMotion, Tracks, node

SIDE = 64  # cells along the longest side of a map of boxes


@node("maps.from_mask")
def from_mask(mask: Mask) -> Map:
    """1 in the mask, and 0 elsewhere."""
    return mask.astype(np.float32)


@node("maps.from_regions")
def from_regions(regions: Regions) -> Map:
    """1 in the regions, such as the alerting system's hulls, and 0 elsewhere."""
    return from_mask(regions.mask)


@node("maps.from_flow")
def from_flow(flow: TileMotion) -> Map:
    """Each tile's speed, in longest sides a second."""
    return np.asarray(np.linalg.norm(flow.velocity, axis=2), np.float32)


@node("maps.from_boxes")
def from_boxes(boxes: Boxes, image: Image | None = None) -> Map:
    """The highest score of the boxes at each place, on a grid of the image's shape or a square."""
    return _painted(boxes.boxes, boxes.scores, image)


@node("maps.from_tracks")
def from_tracks(tracks: Tracks, image: Image | None = None) -> Map:
    """1 in each track's box, moving or not. The grid has the image's shape, or is square."""
    return _painted(tracks.boxes, np.ones(len(tracks)), image)


def _painted(boxes: NDArray[Any], values: NDArray[Any], image: Image | None) -> Map:
    sides = np.array((1, 1) if image is None else image.shape[1::-1])
    size = np.ceil(SIDE * sides / sides.max()).astype(int)
    canvas = np.zeros(size[::-1], np.float32)
    for index in np.argsort(values):
        start = np.floor(boxes[index, :2].clip(-1, 2) * size).astype(int)
        stop = np.ceil(boxes[index, 2:].clip(-1, 2) * size).astype(int) - 1
        cv2.rectangle(canvas, start.tolist(), stop.tolist(), float(values[index]), cv2.FILLED)
    return canvas
