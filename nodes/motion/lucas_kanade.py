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
SIDE = 2 * HALF + 1
LANES = 16  # a window's rows are padded to this, so that each is one vector
MARGIN = 12
LEAST_TEXTURE = 0.1  # the lesser eigenvalue of the structure tensor, for each pixel
CONVERGED = 0.05  # pixels: a smaller step is the last
ONE = INDEX(1)
INSIDE = np.tile(np.arange(LANES) < SIDE, SIDE).astype(np.float32)  # 0 in the padding
TEMPLATE, ACROSS, DOWN, WARPED = range(4)  # the windows in the scratch array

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
    out = np.zeros((rows, columns, 3), np.float32)
    known = np.zeros((LEVELS, rows, columns), np.bool_)
    guesses = np.empty((LEVELS, rows, columns, 3), np.float32)
    scratch = np.empty((WARPED + 1, SIDE * LANES), np.float32)
    for row, column in zip(*np.nonzero(chosen)):  # noqa: B905 (numba has no strict zip)
        dx = dy = residual = 0.0
        for level in range(LEVELS - 1, -1, -1):
            block = 1 << max(0, level - 1)
            j, i = row // block, column // block
            if not known[level, j, i]:
                x = min(width - 1, (i + 0.5) * block * width / columns - 0.5) / (1 << level)
                y = min(height - 1, (j + 0.5) * block * height / rows - 0.5) / (1 << level)
                last_column = now[level].shape[1] - 2 * MARGIN - 1
                x = min(x, last_column)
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
    _read_template(now, left, top, scratch)
    xx = xy = yy = F32(0)
    for i in range(SIDE * LANES):
        xx += scratch[ACROSS, i] * scratch[ACROSS, i]
        xy += scratch[ACROSS, i] * scratch[DOWN, i]
        yy += scratch[DOWN, i] * scratch[DOWN, i]
    if (xx + yy - np.sqrt((xx - yy) ** 2 + 4 * xy**2)) / 2 < LEAST_TEXTURE * SIDE**2:
        return dx, dy, np.inf
    determinant = xx * yy - xy * xy
    for _ in range(ITERATIONS):
        if not (0 <= left + dx < last.shape[1] - LANES and 0 <= top + dy < last.shape[0] - SIDE):
            return dx, dy, np.inf
        _warp(last, left + dx, top + dy, scratch)
        bx = by = F32(0)
        for i in range(SIDE * LANES):
            gap = scratch[WARPED, i] - scratch[TEMPLATE, i]
            bx += gap * scratch[ACROSS, i]
            by += gap * scratch[DOWN, i]
        step_x = float((xy * by - yy * bx) / determinant)
        step_y = float((xy * bx - xx * by) / determinant)
        dx, dy = dx + step_x, dy + step_y
        if step_x * step_x + step_y * step_y < CONVERGED**2:
            break
    residual = F32(0)
    for i in range(SIDE * LANES):
        residual += abs(scratch[WARPED, i] - scratch[TEMPLATE, i]) * INSIDE[i]
    return dx, dy, float(residual) / SIDE**2


@kernel
def _read_template(now: Image, left: int, top: int, scratch: NDArray[np.float32]) -> None:
    for j in range(SIDE):
        row = INDEX(top + j)
        for i in range(INDEX(LANES)):
            column = INDEX(left) + i
            across = F32(now[row, column + ONE]) - F32(now[row, column - ONE])
            down = F32(now[row + ONE, column]) - F32(now[row - ONE, column])
            scratch[TEMPLATE, INDEX(j * LANES) + i] = now[row, column]
            scratch[ACROSS, INDEX(j * LANES) + i] = F32(0.5) * across * INSIDE[i]
            scratch[DOWN, INDEX(j * LANES) + i] = F32(0.5) * down * INSIDE[i]


@kernel
def _warp(last: Image, left: float, top: float, scratch: NDArray[np.float32]) -> None:
    """The window with this corner, by bilinear interpolation."""
    u, v = int(left), int(top)
    a, b = F32(left - u), F32(top - v)
    for j in range(SIDE):
        row = INDEX(v + j)
        for i in range(INDEX(LANES)):
            column = INDEX(u) + i
            upper, lower = F32(last[row, column]), F32(last[row + ONE, column])
            upper += a * (F32(last[row, column + ONE]) - upper)
            lower += a * (F32(last[row + ONE, column + ONE]) - lower)
            scratch[WARPED, INDEX(j * LANES) + i] = upper + b * (lower - upper)
