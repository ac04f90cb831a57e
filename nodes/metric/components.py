"""The connected regions of a map at every threshold, matched to true regions in one sweep."""

import numpy as np
from numpy.typing import NDArray

from tectum import kernel

LEVELS = 256  # of a map; level 0 is never a detection
Counts = NDArray[np.int64]


@kernel
def _root(parents: Counts, pixel: int) -> int:
    while parents[pixel] != pixel:
        parents[pixel] = parents[parents[pixel]]
        pixel = parents[pixel]
    return pixel


@kernel
def _tally(shared: Counts, area: int, sizes: Counts, overlap: float, sign: int, to: Counts) -> None:
    """Count one detected region in or out: for each true region that it finds, or else as false."""
    is_false = True
    for region in range(len(sizes)):
        both = shared[region]
        if both and both / (area + sizes[region] - both) >= overlap:
            to[region] += sign
            is_false = False
    if is_false:
        to[-1] += sign


@kernel
def match_levels(
    levels: NDArray[np.uint8], order: Counts, regions: NDArray[np.bool_], overlap: float
) -> Counts:
    """By level, from the top to 1: how many regions find each true one, then how many none.

    `order` lists the pixels above level 0, highest first. `regions` is (true regions, pixels).
    Pixels join their eight neighbours as the threshold falls, in a union-find forest.
    """
    height, width = levels.shape
    sizes = regions.sum(axis=1)
    parents = np.full(levels.size, -1)
    areas = np.ones(levels.size, np.int64)
    shared = np.empty((levels.size, len(regions)), np.int64)
    counts = np.zeros((LEVELS - 1, len(regions) + 1), np.int64)
    for pixel in order:
        y, x = divmod(pixel, width)
        changes = counts[LEVELS - 1 - levels[y, x]]
        parents[pixel] = pixel
        for region in range(len(regions)):
            shared[pixel, region] = regions[region, pixel]
        own = pixel
        for row in range(max(y - 1, 0), min(y + 2, height)):
            for neighbour in range(row * width + max(x - 1, 0), row * width + min(x + 2, width)):
                if parents[neighbour] < 0 or parents[neighbour] == own or neighbour == pixel:
                    continue
                other = _root(parents, neighbour)
                if other == own:
                    continue
                _tally(shared[other], areas[other], sizes, overlap, -1, changes)
                if areas[other] >= areas[own]:
                    own, other = other, own
                parents[other] = own
                areas[own] += areas[other]
                for region in range(len(regions)):
                    shared[own, region] += shared[other, region]
        _tally(shared[own], areas[own], sizes, overlap, 1, changes)
    for level in range(1, LEVELS - 1):
        for column in range(len(regions) + 1):
            counts[level, column] += counts[level - 1, column]
    return counts
