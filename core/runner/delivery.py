"""Maps results from the working size back to the input's pixels."""

from typing import Any

import cv2

from tectum.graph.kinds import Kind
from tectum.values.arrays import Map, Size, resize, to_unit_range
from tectum.values.kinds import IMAGE, MAP, MASK, OCCURRENCES
from tectum.values.layers import Layers


def deliver(kind: Kind, value: Any, size: Size | None, *, video_graph: bool) -> Any:
    """A Map ends in [0, 1]: a still graph's is stretched; a video graph's only if it is outside."""
    if isinstance(value, Layers):  # at a picture's size, they would take gigabytes
        return value
    if kind.item is not None:
        return {n: deliver(kind.item, v, size, video_graph=video_graph) for n, v in value.items()}
    if size is not None:
        if kind in (IMAGE, MAP, MASK):
            value = resize(value, size[::-1])
        elif kind in OCCURRENCES:
            value = [item.in_pixels(*size) for item in value]
        elif hasattr(value, "in_pixels"):
            value = value.in_pixels(*size)
    if kind == MAP:
        return within_unit_range(value) if video_graph else to_unit_range(value)
    return value


def within_unit_range(values: Map) -> Map:
    low, high, _, _ = cv2.minMaxLoc(values)
    return values.clip(0, 1) if low > -1e-5 and high < 1 + 1e-5 else to_unit_range(values)
