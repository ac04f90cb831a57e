"""How far a frame is shifted from a reference picture, measured at its strongest edges."""

from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Image, kernel
from tectum.nodes.casts import F32, INDEX

Points = NDArray[np.int64]

CELLS = 18  # along each side; each cell gives one landmark
FEWEST_LANDMARKS = 20  # a picture with fewer is too bare to be aligned
LEAST_GRADIENT = 8.0  # grey levels over two pixels; weaker edges are noise
LANDMARK_LIFE = 2.0  # seconds, after which they are chosen anew
REACH = 0.035  # of the longest side: the widest shake that is followed
AT_REST, FAR_OFF = 0.2, 0.5  # mismatches: no search under the first, a wide one over the second
IMPROVEMENT = 0.9  # a shift must cut the mismatch to this share of that at rest
LEAST_SHIFT = 0.3  # pixels; a smaller one is not worth the blur of resampling


@kernel
def gradient_at(picture: Any, y: int, x: int) -> tuple[float, float]:
    across = F32(picture[INDEX(y), INDEX(x + 1)]) - F32(picture[INDEX(y), INDEX(x - 1)])
    down = F32(picture[INDEX(y + 1), INDEX(x)]) - F32(picture[INDEX(y - 1), INDEX(x)])
    return float(across), float(down)


@kernel
def _landmarks(reference: Image, margin: int) -> Points:
    """The pixel of steepest gradient in each cell, in turn across and down, as (y, x)."""
    height = reference.shape[0] - 2 * margin
    width = reference.shape[1] - 2 * margin
    found = np.zeros((CELLS * CELLS, 2), np.int64)
    count = 0
    for cell in range(CELLS * CELLS if min(height, width) >= CELLS else 0):
        row, column = divmod(cell, CELLS)
        axis = (row + column) % 2
        steepest = LEAST_GRADIENT
        left = margin + column * width // CELLS
        right = margin + (column + 1) * width // CELLS
        for y in range(margin + row * height // CELLS, margin + (row + 1) * height // CELLS):
            for x in range(left, right):
                gradient = abs(gradient_at(reference, y, x)[axis])
                if gradient > steepest:
                    steepest = gradient
                    found[count, 0], found[count, 1] = y, x
        count += steepest > LEAST_GRADIENT
    return found[:count]


@kernel
def _mismatch(grey: Image, reference: Image, points: Points, dx: int, dy: int) -> float:
    """The mean relative difference of gradients. Each is capped, so that objects count little."""
    total = 0.0
    for i in range(len(points)):
        y, x = points[i, 0], points[i, 1]
        across, down = gradient_at(grey, y + dy, x + dx)
        usual_across, usual_down = gradient_at(reference, y, x)
        gap = abs(across - usual_across) + abs(down - usual_down)
        total += min(1.0, gap / (abs(usual_across) + abs(usual_down) + 1))
    return total / len(points)


@kernel
def _agreement(grey: Image, reference: Image, points: Points, dx: int, dy: int) -> float:
    """The mean cosine between gradients, which does not depend on the light."""
    total = 0.0
    for i in range(len(points)):
        y, x = points[i, 0], points[i, 1]
        across, down = gradient_at(grey, y + dy, x + dx)
        usual_across, usual_down = gradient_at(reference, y, x)
        lengths = (np.sqrt(across**2 + down**2) + 1) * np.sqrt(usual_across**2 + usual_down**2)
        total += (across * usual_across + down * usual_down) / (lengths + 1)
    return total / len(points)


@kernel
def _best_shift(grey: Image, reference: Image, points: Points, reach: int) -> tuple[float, float]:
    at_rest = _mismatch(grey, reference, points, 0, 0)
    if at_rest < AT_REST:
        return 0.0, 0.0
    best = at_rest
    x = y = 0
    far = reach if at_rest > FAR_OFF else 1
    few = points[::4].copy() if far > 1 and len(points) > 100 else points
    for dy in range(-far, far + 1):
        for dx in range(-far, far + 1):
            mismatch = _mismatch(grey, reference, few, dx, dy)
            if mismatch < best:
                best = mismatch
                x, y = dx, dy
    best = _mismatch(grey, reference, points, x, y)
    if best > IMPROVEMENT * at_rest:
        best = at_rest
        x = y = 0
    left = _mismatch(grey, reference, points, x - 1, y)
    right = _mismatch(grey, reference, points, x + 1, y)
    up = _mismatch(grey, reference, points, x, y - 1)
    down = _mismatch(grey, reference, points, x, y + 1)
    return x + _vertex(left, best, right), y + _vertex(up, best, down)


@kernel
def _vertex(before: float, middle: float, after: float) -> float:
    """The lowest point of the V through three values."""
    rise = max(before, after) - middle
    return min(0.5, max(-0.5, (before - after) / (2 * rise))) if rise > 0.02 else 0.0


def shifted(image: Any, dx: float, dy: float) -> Image:
    """The picture as seen from (dx, dy)."""
    height, width = image.shape[:2]
    centre = (width - 1) / 2 + dx, (height - 1) / 2 + dy
    return cast(Image, cv2.getRectSubPix(image, (width, height), centre))


class Aligner:
    """Follows the camera's shake against a reference picture that changes slowly."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._reach = max(2, round(REACH * max(shape)))
        self._due = -np.inf

    def shift(self, grey: Image, reference: Image, time: float) -> tuple[float, float]:
        """Where the reference is in this frame, to a part of a pixel."""
        if time >= self._due:
            self._points = _landmarks(reference, self._reach + 2)
            self._due = time + LANDMARK_LIFE
        if len(self._points) < FEWEST_LANDMARKS:
            return 0.0, 0.0
        dx, dy = _best_shift(grey, reference, self._points, self._reach)
        return (dx, dy) if abs(dx) + abs(dy) > LEAST_SHIFT else (0.0, 0.0)

    def agreement(self, grey: Image, reference: Image, dx: float, dy: float) -> float:
        """Near 1 if the frame shows the reference's edges at this shift, and near 0 if not."""
        if len(self._points) < FEWEST_LANDMARKS:
            return 1.0
        return _agreement(grey, reference, self._points, round(dx), round(dy))
