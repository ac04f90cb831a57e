"""Pyramidal Lucas-Kanade (Bouguet 2000) on a grid of tiles.

OpenCV's builds both pyramids, with their derivatives, at every call, which costs more than the few
points that move. Here a frame's pyramid is built once, and neighbours share the coarse levels.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Image, kernel
from tectum.nodes.casts import F32, INDEX

LEVELS, HALF, ITERATIONS = 4, 4, 8  # the window is 2 x HALF + 1 pixels square
LANES = 16  # a window's rows are padded to this, so that each is one vector
MARGIN = 12
ONE = INDEX(1)
TEMPLATE, ACROSS, DOWN = range(3)  # the planes of the scratch array

Pyramid = tuple[Image, ...]


def pyramid(grey: Any) -> Pyramid:
    levels = [grey]
    while len(levels) < LEVELS:
        levels.append(cv2.pyrDown(levels[-1]))
    border: Any = (MARGIN,) * 4
    return tuple(cv2.copyMakeBorder(level, *border, cv2.BORDER_REFLECT) for level in levels)  # type: ignore[call-overload]


@kernel
def follow(now: Pyramid, last: Pyramid, chosen: NDArray[np.bool_]) -> NDArray[np.float32]:
    """For each chosen tile: where in `last` its centre was, as (dx, dy), and the mean residual."""
    rows, columns = chosen.shape
    height, width = now[0].shape[0] - 2 * MARGIN, now[0].shape[1] - 2 * MARGIN
    out, known = (
        np.zeros((rows, columns, 3), np.float32),
        np.zeros((LEVELS, rows, columns), np.bool_),
    )
    guesses, scratch = (
        np.zeros((LEVELS, rows, columns, 3), np.float32),
        np.zeros((3, 2 * HALF + 1, LANES), np.float32),
    )
    for row, column in zip(*np.nonzero(chosen)):  # noqa: B905 (numba has no strict zip)
        dx = dy = residual = 0.0
        for level in range(LEVELS - 1, -1, -1):
            block = 1 << max(0, level - 1)
            j, i = row // block, column // block
            if not known[level, j, i]:
                x = min(width - 1, (i + 0.5) * block * width / columns - 0.5) / (1 << level)
                y = min(height - 1, (j + 0.5) * block * height / rows - 0.5) / (1 << level)
                found = _refine(
                    now[level], last[level], int(x + 0.5), int(y + 0.5), 2 * dx, 2 * dy, scratch
                )
                guesses[level, j, i], known[level, j, i] = found, True
            dx, dy, residual = guesses[level, j, i]
        out[row, column] = dx, dy, residual
    return out


@kernel
def _refine(
    now: Image, last: Image, x: int, y: int, dx: float, dy: float, scratch: NDArray[np.float32]
) -> tuple[float, float, float]:
    """Gauss-Newton steps at one level. The residual is infinite if the window is bare or lost."""
    left, top = x + MARGIN - HALF, y + MARGIN - HALF
    side = 2 * HALF + 1
    xx = xy = yy = F32(0)
    for j in range(side):
        row = INDEX(top + j)
        for i in range(INDEX(LANES)):
            column = INDEX(left) + i
            weight = F32(i < side)
            gx = weight * F32(0.5) * (F32(now[row, column + ONE]) - F32(now[row, column - ONE]))
            gy = weight * F32(0.5) * (F32(now[row + ONE, column]) - F32(now[row - ONE, column]))
            scratch[TEMPLATE, j, i] = F32(now[row, column])
            scratch[ACROSS, j, i] = gx
            scratch[DOWN, j, i] = gy
            xx += gx * gx
            xy += gx * gy
            yy += gy * gy
    if xx + yy - np.hypot(xx - yy, 2 * xy) < 0.2 * side * side:
        return dx, dy, np.inf
    determinant, residual = xx * yy - xy * xy, F32(0)
    for _ in range(ITERATIONS):
        u, v = int(np.floor(left + dx)), int(np.floor(top + dy))
        if not (0 <= u < last.shape[1] - LANES and 0 <= v < last.shape[0] - side):
            return dx, dy, np.inf
        a, b = F32(left + dx - u), F32(top + dy - v)
        bx = by = residual = F32(0)
        for j in range(side):
            row = INDEX(v + j)
            for i in range(INDEX(LANES)):
                column = INDEX(u) + i
                upper, lower = F32(last[row, column]), F32(last[row + ONE, column])
                upper += a * (F32(last[row, column + ONE]) - upper)
                lower += a * (F32(last[row + ONE, column + ONE]) - lower)
                gap = upper + b * (lower - upper) - scratch[TEMPLATE, j, i]
                bx += gap * scratch[ACROSS, j, i]
                by += gap * scratch[DOWN, j, i]
                residual += abs(gap) * F32(i < side)
        step_x, step_y = (
            float((xy * by - yy * bx) / determinant),
            float((xy * bx - xx * by) / determinant),
        )
        dx, dy = dx + step_x, dy + step_y
        if step_x * step_x + step_y * step_y < 0.05**2:
            break
    return dx, dy, float(residual) / (side * side)
