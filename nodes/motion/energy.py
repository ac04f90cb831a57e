"""VENUS's motion channel: directional spatiotemporal filters (Burlone 2006, 3.2.2)."""

from dataclasses import field
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from tectum import Clock, Count, Fraction, Image, Positive, TileMotion, kernel, node, to_grey
from tectum.nodes.motion.tiles import tile_grid


@node("motion.directional")
class Directional:
    """Each tile's velocity, from a bank of filters tuned to four directions and several speeds.

    The filter for a shift d is I(x, t) - I(x - d, t - 1): motion by d silences it. A tile moves if
    it changed by `threshold` grey levels, and some filter leaves under `residual` of that change.
    """

    tile: Count = 8
    max_shift: Annotated[int, Ge(1), Le(64)] = 14
    threshold: Positive = 6.0
    residual: Fraction = 0.6
    _last: Image | None = field(default=None, init=False)

    def __call__(self, image: Image, clock: Clock) -> TileMotion:
        last, self._last = self._last, to_grey(image)
        shifts = np.zeros((*tile_grid(image.shape, self.tile), 2), np.float32)
        if last is not None:
            _best_shifts(self._last, last, self.max_shift, self.threshold, self.residual, shifts)
        return TileMotion(shifts / np.float32(max(image.shape) * clock.dt))


@kernel
def _energy(now: Image, last: Image, box: tuple[int, int, int, int], dx: int, dy: int) -> float:
    """The mean size of one filter's response, over the part of the box that has one."""
    left, right = max(box[0], dx, 0), min(box[2], now.shape[1] + min(dx, 0))
    top, bottom = max(box[1], dy, 0), min(box[3], now.shape[0] + min(dy, 0))
    if right - left < 2 or bottom - top < 2:
        return np.inf
    total = np.int32(0)
    for y in range(top, bottom):
        a, b = now[y, left:right], last[y - dy, left - dx : right - dx]
        for x in range(len(a)):
            total += abs(np.int32(a[x]) - np.int32(b[x]))
    return float(total) / ((right - left) * (bottom - top))


@kernel
def _best_shifts(
    now: Image, last: Image, most: int, threshold: float, residual: float, out: NDArray[np.float32]
) -> None:
    (height, width), (rows, columns, _) = now.shape, out.shape
    for row in range(rows):
        for column in range(columns):
            x0, x1 = column * width // columns, (column + 1) * width // columns
            y0, y1 = row * height // rows, (row + 1) * height // rows
            if not threshold <= _energy(now, last, (x0, y0, x1, y1), 0, 0) < np.inf:
                continue
            window = (x0 - 4, y0 - 4, x1 + 4, y1 + 4)
            best = residual * _energy(now, last, window, 0, 0)
            for shift in range(1, most + 1):
                for dx, dy in ((shift, 0), (-shift, 0), (0, shift), (0, -shift)):
                    energy = _energy(now, last, window, dx, dy)
                    if energy < best:
                        best, out[row, column, 0], out[row, column, 1] = energy, dx, dy
