"""Sums on single boxes, as (x0, y0, x1, y1)."""

from tectum import Box


def union(a: Box, b: Box) -> Box:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def distance(a: Box, b: Box) -> float:
    """The wider of the gaps between them, across and down; negative if they overlap."""
    return max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3])
