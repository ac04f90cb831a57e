"""Sparse optical flow."""

from dataclasses import field
from typing import Any

import cv2
import numpy as np

from tectum import Clock, Count, Image, Mask, Positive, node, resize, to_grey
from tectum.nodes.background.alignment import Aligner, shifted
from tectum.nodes.motion.tiles import TileMotion, tile_grid

WINDOW, LEVELS = (13, 13), 3
UNEXPLAINED = 0.6  # the share of a tile's change that may be left once it is shifted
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
    _dt: float = field(default=0.0, init=False)
    _aligner: Aligner = field(init=False)

    def __call__(self, image: Image, clock: Clock, within: Mask | None = None) -> TileMotion:
        now, last, gap = to_grey(image), self._last, clock.dt > 3 * self._dt + 0.3
        self._last, self._dt = now, clock.dt
        grid = tile_grid(now.shape, max(5, max(now.shape) / self.tiles))
        velocity = np.zeros((*grid, 2), np.float32)
        if last is None or gap:  # across a gap in time, nothing can be said of motion
            self._aligner = Aligner(now.shape)
            return TileMotion(velocity)
        dx, dy, _ = self._aligner.measure(last, now, clock.time)
        last = shifted(last, dx, dy) if dx or dy else last
        change = resize(cv2.absdiff(now, last), grid)
        sample = np.sort(change.ravel()[::7])
        chosen = change >= max(self.threshold, 2 * int(sample[len(sample) // 2]) + 1)
        if within is not None:
            chosen &= resize(within, grid)
        rows, columns = np.nonzero(chosen)
        if len(rows) > MOST_POINTS:
            best = np.argsort(change[rows, columns], kind="stable")[-MOST_POINTS:]
            rows, columns = rows[best], columns[best]
        if len(rows):
            centres = (np.column_stack([columns, rows]) + 0.5) * np.divide(now.shape, grid)[::-1]
            shifts = _follow(now, last, centres.astype(np.float32) - 0.5, change[rows, columns])
            velocity[rows, columns] = shifts / (max(now.shape) * clock.dt)
        return TileMotion(velocity)


def _follow(now: Image, last: Image, points: Any, change: Any) -> Any:
    """How far each point has come. It is 0 where no shift explains the change, as in rain."""
    nothing: Any = None
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05
    sources, found, left = cv2.calcOpticalFlowPyrLK(
        now, last, points, nothing, winSize=WINDOW, maxLevel=LEVELS, criteria=stop
    )
    return (points - sources) * (found & (left < UNEXPLAINED * change[:, None] + 2))
