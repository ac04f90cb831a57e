"""Run-length encoded masks, on which the cost of labelling follows the objects, not the frame."""

import numpy as np
from numpy.typing import NDArray

from tectum import Mask, kernel

#: A row, the first column of a stretch of it, and the column after the last.
Run = tuple[int, int, int]
#: A box in pixels, as (x0, y0, x1, y1).
Bounds = tuple[int, int, int, int]
WORD = 8  # pixels that are passed over at once where no run starts or stops


@kernel
def runs_of(mask: Mask) -> list[Run]:
    """The runs of a mask, in raster order."""
    height, width = mask.shape
    runs = []
    edges = np.zeros((width // WORD + 1) * WORD, np.uint8)
    words = edges.view(np.uint64)
    columns = np.empty(len(edges) + 1, np.intp)
    for y in range(height):
        edges[0] = mask[y, 0]
        edges[width] = mask[y, width - 1]
        for x in range(width - 1):
            edges[x + 1] = mask[y, x] != mask[y, x + 1]
        count = 0
        for word in range(len(words)):
            if words[word]:
                for x in range(WORD):  # with no branch, which would be mispredicted
                    columns[count] = word * WORD + x
                    count += edges[word * WORD + x]
        for i in range(0, count, 2):
            runs.append((y, columns[i], columns[i + 1]))
    return runs


@kernel
def gaps_between(runs: list[Run], height: int, width: int) -> list[Run]:
    """The runs of the inverted mask."""
    gaps = []
    i = 0
    for y in range(height):
        x = 0
        while i < len(runs) and runs[i][0] == y:
            _, start, stop = runs[i]
            if x < start:
                gaps.append((y, x, start))
            x = stop
            i += 1
        if x < width:
            gaps.append((y, x, width))
    return gaps


@kernel
def connected(runs: list[Run], connectivity: int) -> list[list[Run]]:
    """The 4- or 8-connected parts, in raster order, by union-find (He, Chao and Suzuki 2008)."""
    reach = int(connectivity == 8)
    parent = np.arange(len(runs))
    first = 0  # the first run of the row above that may still touch
    for i, (y, start, stop) in enumerate(runs):
        while (runs[first][0], runs[first][2] + reach) <= (y - 1, start):
            first += 1
        above = first
        while runs[above][0] < y and runs[above][1] < stop + reach:
            one, other = _root(parent, i), _root(parent, above)
            parent[max(one, other)] = min(one, other)
            above += 1
    parts: list[list[Run]] = []
    label = np.empty_like(parent)
    for i, run in enumerate(runs):
        if parent[i] == i:
            label[i] = len(parts)
            parts.append([run])
        else:
            label[i] = label[parent[i]]
            parts[label[i]].append(run)
    return parts


@kernel
def _root(parent: NDArray[np.intp], i: int) -> int:
    while parent[i] != i:
        parent[i] = parent[parent[i]]
        i = parent[i]
    return i


@kernel
def area_of(runs: list[Run]) -> int:
    area = 0
    for _, start, stop in runs:
        area += stop - start
    return area


@kernel
def bounds_of(runs: list[Run]) -> Bounds:
    """The box around one run or more."""
    top, left, right = runs[0]
    for _, start, stop in runs:
        left = min(left, start)
        right = max(right, stop)
    return left, top, right, runs[-1][0] + 1


@kernel
def paint(mask: Mask, runs: list[Run]) -> None:
    for y, start, stop in runs:
        mask[y, start:stop] = True


@kernel
def fill_holes(mask: Mask, largest: float) -> None:
    """Fill what the mask encloses, wherever that has fewer than `largest` pixels."""
    height, width = mask.shape
    for part in connected(gaps_between(runs_of(mask), height, width), 4):
        left, top, right, bottom = bounds_of(part)
        enclosed = left > 0 and top > 0 and right < width and bottom < height
        if enclosed and area_of(part) < largest:
            paint(mask, part)
