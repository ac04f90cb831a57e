"""Pyramidal Lucas-Kanade (Bouguet 2000) on a grid of tiles.

OpenCV's builds both pyramids, with their derivatives, at every call, which costs more than the few
points that move. Here a frame's pyramid is built once, and neighbours share the coarse levels.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Image, kernel

LEVELS, HALF, ITERATIONS = 4, 6, 8  # the window is 2 x HALF + 1 pixels square
LANES = 16  # a window's rows are padded to this, so that each is one vector
MARGIN = 12
F32 = np.float32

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
        np.zeros((4, 2 * HALF + 1, LANES), np.float32),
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
    template, across, down, inside = scratch[0], scratch[1], scratch[2], scratch[3]
    left, top, side = x + MARGIN - HALF, y + MARGIN - HALF, 2 * HALF + 1
    xx = xy = yy = F32(0)
    for j in range(side):
        above, here, below = (
            now[top + j - 1, left:],
            now[top + j, left - 1 :],
            now[top + j + 1, left:],
        )
        for i in range(LANES):
            weight = F32(i < side)
            gx = weight * F32(0.5) * (F32(here[i + 2]) - F32(here[i]))
            gy = weight * F32(0.5) * (F32(below[i]) - F32(above[i]))
            template[j, i], across[j, i], down[j, i], inside[j, i] = (
                F32(here[i + 1]),
                gx,
                gy,
                weight,
            )
            xx, xy, yy = xx + gx * gx, xy + gx * gy, yy + gy * gy
    if xx + yy - np.hypot(xx - yy, 2 * xy) < 0.2 * side * side:
        return dx, dy, np.inf
    determinant, residual = xx * yy - xy * xy, F32(0)
    for _ in range(ITERATIONS):
        u, v = int(np.floor(left + dx)), int(np.floor(top + dy))
        if not (0 <= u < last.shape[1] - LANES and 0 <= v < last.shape[0] - side):
            return dx, dy, np.inf
        a, b, bx, by, residual = F32(left + dx - u), F32(top + dy - v), F32(0), F32(0), F32(0)
        for j in range(side):
            upper, lower = last[v + j, u:], last[v + j + 1, u:]
            for i in range(LANES):
                first = F32(upper[i]) + a * (F32(upper[i + 1]) - F32(upper[i]))
                second = F32(lower[i]) + a * (F32(lower[i + 1]) - F32(lower[i]))
                gap = first + b * (second - first) - template[j, i]
                bx, by, residual = (
                    bx + gap * across[j, i],
                    by + gap * down[j, i],
                    residual + abs(gap) * inside[j, i],
                )
        step_x, step_y = (
            float((xy * by - yy * bx) / determinant),
            float((xy * bx - xx * by) / determinant),
        )
        dx, dy = dx + step_x, dy + step_y
        if step_x * step_x + step_y * step_y < 0.05**2:
            break
    return dx, dy, float(residual) / (side * side)
