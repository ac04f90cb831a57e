"""Sparse optical flow."""

from dataclasses import field

import numpy as np
from numpy.typing import NDArray

from tectum import Clock, Count, Image, Mask, Positive, TileMotion, kernel, node, resize, to_grey
from tectum.nodes.camera.alignment import Aligner, shifted
from tectum.nodes.casts import F32, INDEX
from tectum.nodes.motion.lucas_kanade import Pyramid, follow, pyramid
from tectum.nodes.motion.tiles import tile_grid
from tectum.nodes.rounding import round_in_place

UNEXPLAINED = 0.6  # the share of a tile's change that may be left once it is shifted
NOISE = 2  # grey levels that may be left besides
SPEED_STEP = 2**-9  # longest sides a second; finer makes the store larger, and is only noise
MOST_POINTS = 500  # the tiles that changed most; a frame full of motion costs no more than this


@node("motion.flow")
class Flow:
    """Pyramidal Lucas-Kanade at the centres of the tiles that changed, less the camera's shake.

    `tiles` fit along the longest side. A tile has changed if it differs from the last frame by
    `threshold` grey levels, and by more than most tiles do. Only those `within` a mask are read.
    """

    tiles: Count = 45
    threshold: Positive = 2.0
    _last: Image | None = field(default=None, init=False)
    _levels: Pyramid | None = field(default=None, init=False)
    _dt: float = field(default=0.0, init=False)
    _aligner: Aligner = field(init=False)
    #: Given whenever nothing has changed: the very same object costs nothing to keep or to judge.
    _still: TileMotion = field(init=False)

    def __call__(self, image: Image, clock: Clock, within: Mask | None = None) -> TileMotion:
        now = to_grey(image)
        last, self._last = self._last, now
        before, self._levels = self._levels, None
        gap = clock.dt > 3 * self._dt + 0.3
        self._dt = clock.dt
        grid = tile_grid(now.shape, max(5, max(now.shape) / self.tiles))
        if last is None or gap:  # across a gap in time, nothing can be said of motion
            self._aligner = Aligner(now.shape)
            self._still = TileMotion(np.zeros((*grid, 2), np.float32))
            return self._still
        dx, dy = self._aligner.shift(last, now, clock.time)
        last = shifted(last, dx, dy) if dx or dy else last
        change = _tile_changes(now, last, *grid)
        sample = np.sort(change.ravel()[::7])
        chosen = change >= max(self.threshold, 2 * int(sample[len(sample) // 2]) + 1)
        if within is not None:
            chosen &= within.all() or resize(within, grid)
        if np.count_nonzero(chosen) > MOST_POINTS:
            chosen &= change >= np.sort(change[chosen])[-MOST_POINTS]
        if not chosen.any():
            return self._still
        self._levels = pyramid(now)
        found = follow(
            self._levels, pyramid(last) if before is None or dx or dy else before, chosen
        )
        return TileMotion(_velocities(found, change, max(now.shape) * clock.dt))


@kernel
def _velocities(found: NDArray[np.float32], change: Image, scale: float) -> NDArray[np.float32]:
    """Where no shift explains the change, as in rain, nothing has moved."""
    velocity = np.zeros((*change.shape, 2), np.float32)
    for row, column in np.ndindex(change.shape):
        if found[row, column, 2] < UNEXPLAINED * change[row, column] + NOISE:
            for axis in range(2):
                velocity[row, column, axis] -= found[row, column, axis] / F32(scale)
    round_in_place(velocity, SPEED_STEP)
    return velocity


@kernel
def _tile_changes(now: Image, last: Image, rows: int, columns: int) -> Image:
    """The mean absolute difference in each tile."""
    height, width = now.shape
    out = np.empty((rows, columns), np.uint8)
    sums = np.empty(width, np.int32)
    edges = np.arange(columns + 1) * width // columns
    for row in range(rows):
        top, bottom = row * height // rows, (row + 1) * height // rows
        sums[:] = 0
        for y in range(INDEX(top), INDEX(bottom)):
            for x in range(width):
                sums[x] += np.int32(max(now[y, x], last[y, x]) - min(now[y, x], last[y, x]))
        for column in range(columns):
            left, right = edges[column], edges[column + 1]
            total = 0
            for x in range(INDEX(left), INDEX(right)):
                total += sums[x]
            out[row, column] = int(total / ((right - left) * (bottom - top)) + 0.5)
    return out
