"""Which boxes belong to which tracks, when objects break up or run together."""

import numpy as np
from numpy.typing import NDArray

from tectum import kernel
from tectum.nodes.track.overlap import Table, fit, intersection

WITHIN = 0.55  # the share of a box that must lie in another for it to be a part of that
#: Tracks that fill less of a box than this were pieces of one object, and are no group.
FILLED = 0.4
#: Pieces are joined if that fits a track better by this; or, if one of them alone fits it well
#: enough, far better. Joining more readily takes two who walk together for one.
BETTER, FAR_BETTER, ENOUGH = 0.05, 0.25, 0.63


@kernel
def join_fragments(
    boxes: Table, scores: Table, expected: Table, whole: NDArray[np.bool_]
) -> tuple[Table, Table, NDArray[np.bool_]]:
    """Boxes within a whole track's place become one, if they fit it better together."""
    boxes, kept, joined = boxes.copy(), np.ones(len(boxes), np.bool_), np.zeros_like(whole)
    inside, union = np.empty(len(boxes), np.int64), np.empty(4)
    for i in np.flatnonzero(whole):
        place, count, best = expected[i], 0, 0.0
        for j in range(len(boxes)):
            near = kept[j] and boxes[j, 0] < place[2] and place[0] < boxes[j, 2]
            if near and intersection(place, boxes[j]) > WITHIN * intersection(boxes[j], boxes[j]):
                inside[count], count, best = j, count + 1, max(best, fit(place, boxes[j]))
        if count > 1:
            parts = boxes[inside[:count]]
            union[:] = parts[:, 0].min(), parts[:, 1].min(), parts[:, 2].max(), parts[:, 3].max()
            if fit(place, union) > best + (BETTER if best < ENOUGH else FAR_BETTER):
                boxes[inside[0]], kept[inside[1:count]], joined[i] = union, False, True
    return boxes[kept], scores[kept], joined


@kernel
def affinity(expected: Table, doubt: Table, boxes: Table) -> Table:
    """Overlap, plus a little for being as near as the track's uncertainty allows. 0 is no match."""
    out = np.zeros((len(expected), len(boxes)))
    for i in range(len(expected)):
        a = expected[i]
        width, height = a[2] - a[0], a[3] - a[1]
        reach = min(0.3 + 2 * doubt[i], 2.0) * np.sqrt(width * height)
        for j in range(len(boxes)):
            b = boxes[j]
            dx, dy = (b[0] + b[2] - a[0] - a[2]) / 2, (b[1] + b[3] - a[1] - a[3]) / 2
            if abs(dx) < reach + width and abs(dy) < reach + height:
                w, h = b[2] - b[0], b[3] - b[1]
                likeness = min(w, width) * min(h, height) / (max(w, width) * max(h, height))
                near = max(0.0, 1 - np.sqrt(dx * dx + dy * dy) / reach) * likeness
                gain = fit(a, b) + 0.8 * near
                out[i, j] = gain if gain > 0.1 else 0.0
    return out


@kernel
def merges(
    expected: Table, settled: NDArray[np.bool_], boxes: Table, partner: NDArray[np.int64]
) -> NDArray[np.int64]:
    """For each track, the box that it shares with others, or -1."""
    host = np.full(len(expected), -1)
    for i in range(len(expected)):
        if settled[i] and partner[i] < 0:
            most = WITHIN * intersection(expected[i], expected[i])
            for j in range(len(boxes)):
                if intersection(expected[i], boxes[j]) > most:
                    most, host[i] = intersection(expected[i], boxes[j]), j
    shared = np.zeros(len(boxes), np.bool_)
    shared[host[host >= 0]] = True
    for i in range(len(expected)):
        if partner[i] >= 0 and shared[partner[i]]:
            host[i] = partner[i]
    filled = np.zeros(len(boxes))
    for i in range(len(expected)):
        if host[i] >= 0:
            filled[host[i]] += intersection(expected[i], expected[i])
    for i in range(len(expected)):
        if host[i] >= 0 and filled[host[i]] < FILLED * intersection(boxes[host[i]], boxes[host[i]]):
            host[i] = -1
    return host
