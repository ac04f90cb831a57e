"""Tells an object that stands still from a ghost, and from a patch of light."""

import numpy as np

from tectum import Image, Map, Mask, kernel
from tectum.nodes.background.evidence import Planes
from tectum.nodes.background.runs import Run, connected, paint, runs_of
from tectum.nodes.camera.alignment import gradient_at
from tectum.nodes.casts import F32

STEP = 2  # pixels to either side of a region's border
PROVEN = 5.0  # seconds for which a background must have been seen before it is trusted
#: For an unproven background and a proven one: the share of an outline that must border on the
#: background, and the ratio of its contrast in the frame to that in the model that makes a ghost.
VISIBLE, FAINT = (0.3, 0.6), (1.3, 0.7)
SAME_EDGES = 0.6  # the correlation of a region's gradients with the model's that makes it light
LEAST_PATCH = 0.02  # of the frame; a smaller region may agree with the model by chance
FEWEST_FREE = 3  # border pixels on the background; with no more, an outline is not judged


@kernel
def ghosts(still: Mask, covered: Mask, planes: Image, mean: Planes, seen: Map) -> Mask:
    """The still regions whose outline is in the model and not the frame, or that hide nothing."""
    gone = np.zeros_like(still)
    for part in connected(runs_of(still), 8):
        pixels = _inner_pixels(part, *still.shape)
        light = len(pixels) > LEAST_PATCH * still.size and _same_edges(pixels, planes[0], mean[0])
        if light or _outline_is_gone(pixels, still, covered, planes, mean, seen):
            paint(gone, part)
    return gone


@kernel
def _inner_pixels(part: list[Run], height: int, width: int) -> list[tuple[int, int]]:
    """Those that are at least STEP from the edges of the frame, as (y, x)."""
    return [
        (y, x)
        for y, start, stop in part
        if STEP <= y < height - STEP
        for x in range(max(start, STEP), min(stop, width - STEP))
    ]


@kernel
def _same_edges(pixels: list[tuple[int, int]], grey: Image, background: Map) -> bool:
    product = own = usual = 0.0
    for y, x in pixels:
        across, down = gradient_at(grey, y, x)
        usual_across, usual_down = gradient_at(background, y, x)
        product += across * usual_across + down * usual_down
        own += across**2 + down**2
        usual += usual_across**2 + usual_down**2
    return bool(product > SAME_EDGES * np.sqrt(own * usual))


@kernel
def _outline_is_gone(
    pixels: list[tuple[int, int]],
    still: Mask,
    covered: Mask,
    planes: Image,
    mean: Planes,
    seen: Map,
) -> bool:
    """Whether the contrast across a region's border is faint in the frame, against the model's."""
    border = free = 0
    now = before = watched = 0.0
    for y, x in pixels:
        watched += seen[y, x]
        for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            if still[y + dy, x + dx]:
                continue
            border += 1
            out_y, out_x = y + STEP * dy, x + STEP * dx
            in_y, in_x = y - STEP * dy, x - STEP * dx
            if not covered[out_y, out_x]:
                free += 1
                for c in range(3):
                    inner = F32(planes[c, in_y, in_x])
                    now += float(abs(inner - F32(planes[c, out_y, out_x])))
                    before += abs(mean[c, in_y, in_x] - mean[c, out_y, out_x])
    proven = int(watched >= PROVEN * len(pixels))
    return free > max(FEWEST_FREE, VISIBLE[proven] * border) and now < FAINT[proven] * before
