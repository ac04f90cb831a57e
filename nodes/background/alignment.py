"""How a whole frame differs from the background: by a shift of the camera, and by the light."""

from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Image, Map, Mask, kernel

CELLS = 18  # along each side; each cell gives one landmark
GRID = 30  # points along each side at which the light is measured
BLACK = 8.0  # added to grey levels, so that noise in the dark is no change of light
REACH = 0.035  # of the longest side: the widest shake that is followed


@kernel
def landmarks(background: Any, margin: int) -> NDArray[np.int64]:
    """The pixel of steepest slope in each cell, in turn across and down, as (y, x)."""
    height, width = background.shape[0] - 2 * margin, background.shape[1] - 2 * margin
    found, count = np.zeros((CELLS * CELLS, 2), np.int64), 0
    for cell in range(CELLS * CELLS if min(height, width) >= CELLS else 0):
        row, column, steepest = cell // CELLS, cell % CELLS, 8.0
        dy, dx = (row + column) % 2, (row + column + 1) % 2
        for y in range(margin + row * height // CELLS, margin + (row + 1) * height // CELLS):
            for x in range(
                margin + column * width // CELLS, margin + (column + 1) * width // CELLS
            ):
                slope = abs(
                    np.float32(background[y + dy, x + dx]) - np.float32(background[y - dy, x - dx])
                )
                if slope > steepest:
                    steepest, found[count, 0], found[count, 1] = float(slope), y, x
        count += steepest > 8.0
    return found[:count]


@kernel
def _mismatch(grey: Image, background: Any, points: NDArray[np.int64], dx: int, dy: int) -> float:
    """Slopes are compared, so light matters little; each point's say is capped, so objects too."""
    total = 0.0
    for i in range(len(points)):
        y, x = points[i, 0], points[i, 1]
        v, u = y + dy, x + dx
        across = np.float32(grey[v, u + 1]) - np.float32(grey[v, u - 1])
        down = np.float32(grey[v + 1, u]) - np.float32(grey[v - 1, u])
        usual_across = np.float32(background[y, x + 1]) - np.float32(background[y, x - 1])
        usual_down = np.float32(background[y + 1, x]) - np.float32(background[y - 1, x])
        gap = abs(across - usual_across) + abs(down - usual_down)
        total += min(1.0, float(gap / (abs(usual_across) + abs(usual_down) + 1)))
    return total / len(points)


@kernel
def camera_shift(
    grey: Image, background: Any, points: NDArray[np.int64], reach: int
) -> tuple[float, float, float]:
    """Where the background is in this frame, to a part of a pixel, and the misfit there (0-1)."""
    if len(points) < 20:
        return 0.0, 0.0, 0.0
    at_rest = _mismatch(grey, background, points, 0, 0)
    best, x, y = at_rest, 0, 0
    if at_rest < 0.2:
        return 0.0, 0.0, at_rest
    far = reach if at_rest > 0.5 else 1
    few = points[:: 1 + len(points) // 100].copy() if far > 1 else points
    for dy in range(-far, far + 1):
        for dx in range(-far, far + 1):
            misfit = _mismatch(grey, background, few, dx, dy)
            if misfit < best:
                best, x, y = misfit, dx, dy
    best = _mismatch(grey, background, points, x, y)
    if best > 0.9 * at_rest:
        best, x, y = at_rest, 0, 0
    left, right = (
        _mismatch(grey, background, points, x - 1, y),
        _mismatch(grey, background, points, x + 1, y),
    )
    up, down = (
        _mismatch(grey, background, points, x, y - 1),
        _mismatch(grey, background, points, x, y + 1),
    )
    return x + _vertex(left, best, right), y + _vertex(up, best, down), best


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


@kernel
def light_gain(grey: Image, background: Map, covered: Mask) -> float:
    """The median brightness of the frame over the background's, where no object covers that."""
    ratios, count = np.empty(GRID * GRID, np.float32), 0
    for i in range(GRID):
        for j in range(GRID):
            y, x = (
                (2 * i + 1) * grey.shape[0] // (2 * GRID),
                (2 * j + 1) * grey.shape[1] // (2 * GRID),
            )
            if not covered[y, x]:
                ratios[count] = (grey[y, x] + BLACK) / (background[y, x] + BLACK)
                count += 1
    return float(np.median(ratios[:count])) if count > len(ratios) // 8 else 1.0


def relit(levels: Any, gain: float) -> Any:
    return np.clip((levels + BLACK) * gain - BLACK, 0, 255)


class Aligner:
    """Follows the camera's shake against a background picture that changes slowly."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._reach, self._due = max(2, round(REACH * max(shape))), 0.0

    def measure(
        self, grey: Image, background: Image | Map, time: float
    ) -> tuple[float, float, float]:
        """The shift, which is 0 if it is too small to matter, and the misfit that remains."""
        if time >= self._due:
            self._points, self._due = landmarks(background, self._reach + 2), time + 2
        dx, dy, misfit = camera_shift(grey, background, self._points, self._reach)
        return (dx, dy, misfit) if abs(dx) + abs(dy) > 0.3 else (0.0, 0.0, misfit)

    def shows_through(self, grey: Image, background: Map, mask: Mask) -> bool:
        """Whether the background's edges are still there under the mask, as under other light."""
        under = self._points[mask[*self._points.T]]
        return len(under) >= 15 and _mismatch(grey, background, under, 0, 0) < 0.55
