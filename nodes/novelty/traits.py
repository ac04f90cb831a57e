"""What is passing through each tile: its motion, size and colour, and whether it has stopped."""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import Clock, Image, Mask, kernel, node, resize, to_rgb
from tectum.nodes.motion.tiles import TileMotion

Table = NDArray[np.float32]

# The columns of Traits.values. Places learn Gaussians of the first five; NaN is "not known".
# SPEED, BULK (speed x area) and SIZE (thickness) are logarithms, so a difference is a ratio.
SPEED, BULK, SIZE, RED, BLUE, VX, VY, TRAVEL, AGE, STILL = range(10)
FEATURES = 5
#: Added to a speed before its logarithm is taken, so that noise near 0 stays small.
CRAWL = 0.01
LEAST_SPEED = 0.003  # lengths are in longest sides, and times in seconds
VELOCITY_TIME, TRAVEL_TIME = 0.2, 2.0  # over which each is remembered along the way
# What is carried along the flow: velocity, travel, age, and how fresh all that is.
_VX, _VY, _TX, _TY, _AGE, _FRESH = range(6)


@dataclass(frozen=True, eq=False)
class Traits:
    """A row for each tile in which something moves or has stopped."""

    grid: tuple[int, int]
    tiles: NDArray[np.int64]  # (n, 2): row and column
    values: Table  # (n, 10)


@node("novelty.traits")
class Describe:
    """Describe what is in each tile: speed and travel from the flow, size and colour from the mask.

    Motion is followed from tile to tile, so what sways or flickers gathers no travel.
    """

    _carried: Table | None = field(default=None, init=False)
    _seen: tuple[Mask, Table] | None = field(default=None, init=False)
    _rest: Table = field(init=False)  # seconds at rest; travel on arrival; seconds covered

    def __call__(
        self,
        motion: TileMotion,
        mask: Mask,
        image: Image,
        clock: Clock,
        disturbed: bool | None = None,
    ) -> Traits:
        grid = motion.velocity.shape[0], motion.velocity.shape[1]
        if self._carried is None:
            self._carried, self._rest = (np.zeros((*grid, n), np.float32) for n in (6, 3))
        if disturbed:  # whatever stands after a change of light did not arrive
            self._rest[..., 1] *= self._rest[..., 0] > 1
            self._rest[..., 2] += 2 * (self._rest[..., 2] > 0)
            self._carried[..., _TX : _TY + 1] = 0
        if self._seen is None or mask is not self._seen[0]:
            depth = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)
            self._seen = mask, _looks(resize(to_rgb(image), mask.shape), depth, *grid)
        self._carried = _carry(motion.velocity, self._carried, clock.dt)
        return Traits(grid, *_describe(self._carried, self._seen[1], self._rest, clock.dt))


@kernel
def _looks(rgb: Image, depth: Any, rows: int, columns: int) -> Table:
    """For each tile: the share covered, the greatest depth, Cr and Cb summed, and their weight."""
    (height, width), out = depth.shape, np.zeros((rows, columns, 5), np.float32)
    for y in range(height):
        for x in range(width):
            if depth[y, x] > 0:
                cell, weight = out[y * rows // height, x * columns // width], min(depth[y, x], 3.0)
                luma = 0.299 * rgb[y, x, 0] + 0.587 * rgb[y, x, 1] + 0.114 * rgb[y, x, 2]
                cell[0] += rows * columns / depth.size
                cell[1] = max(cell[1], min(depth[y, x] / max(height, width), 1.0))
                cell[2] += weight * 0.713 * (rgb[y, x, 0] - luma)
                cell[3] += weight * 0.564 * (rgb[y, x, 2] - luma)
                cell[4] += weight
    return out


@kernel
def _carry(velocity: Table, before: Table, dt: float) -> Table:
    """Each moving tile inherits from where its flow came from, if that moved much as it does."""
    (rows, columns, _), after, sums = before.shape, before.copy(), np.empty(5)
    keep, fade, stale = np.exp(-dt / VELOCITY_TIME), np.exp(-dt / TRAVEL_TIME), np.exp(-dt / 0.1)
    step = dt * max(rows, columns)
    for y in range(rows):
        for x in range(columns):
            vx, vy = velocity[y, x, 0], velocity[y, x, 1]
            squared = vx * vx + vy * vy
            if squared < LEAST_SPEED**2:
                after[y, x, _FRESH] *= stale * (before[y, x, _FRESH] > 0.01)
                continue
            u, v, total = x - vx * step, y - vy * step, 0.0
            column, row, sums[:] = int(np.floor(u + 0.5)), int(np.floor(v + 0.5)), 0
            for j in range(max(0, row - 1), min(rows, row + 2)):
                for i in range(max(0, column - 1), min(columns, column + 2)):
                    if before[j, i, _FRESH] > 0:
                        wx, wy = before[j, i, _VX], before[j, i, _VY]
                        unlike = ((wx - vx) ** 2 + (wy - vy) ** 2) / (
                            squared + wx * wx + wy * wy + 1e-4
                        )
                        weight = before[j, i, _FRESH] * np.exp(
                            -1.5 * ((i - u) ** 2 + (j - v) ** 2) - 5 * unlike
                        )
                        total += weight
                        for k in range(5):
                            sums[k] += weight * before[j, i, k]
            cell, share = after[y, x], 1 / (total + 0.02)
            cell[_VX] = vx + keep * share * (sums[_VX] - total * vx)
            cell[_VY] = vy + keep * share * (sums[_VY] - total * vy)
            cell[_TX], cell[_TY] = (
                fade * share * sums[_TX] + vx * dt,
                fade * share * sums[_TY] + vy * dt,
            )
            cell[_AGE], cell[_FRESH] = share * sums[_AGE] + dt, 1
    return after


@kernel
def _describe(
    carried: Table, looks: Table, rest: Table, dt: float
) -> tuple[NDArray[np.int64], Table]:
    (rows, columns, _), n, fading = carried.shape, 0, np.exp(-dt / 0.4)
    tiles, values = (
        np.empty((rows * columns, 2), np.int64),
        np.empty((rows * columns, 10), np.float32),
    )
    for y in range(rows):
        for x in range(columns):
            moving, covered = carried[y, x, _FRESH] == 1, looks[y, x, 0] > 0.4
            travel = np.hypot(carried[y, x, _TX], carried[y, x, _TY]) if moving else 0.0
            rest[y, x, 0] = max(0, rest[y, x, 0] + (-2 * dt if moving else dt)) * covered
            rest[y, x, 2] = (rest[y, x, 2] + dt) * covered
            arriving = rest[y, x, 2] < 1.5  # what only crosses a covered tile did not cover it
            rest[y, x, 1] = max(rest[y, x, 1] * (1 if covered else fading), travel * arriving)
            # A ghost or a patch of light stands still too, but it never arrived.
            if moving or (rest[y, x, 0] > 1 and rest[y, x, 1] > 0.03):
                row = values[n]
                _around(carried, looks, y, x, row)
                row[SPEED] = np.log(np.hypot(carried[y, x, _VX], carried[y, x, _VY]) + CRAWL)
                row[TRAVEL], row[AGE], row[STILL] = travel, carried[y, x, _AGE], 0
                if not moving:
                    row[SPEED], row[BULK], row[VX], row[VY], row[STILL] = (
                        np.nan,
                        np.nan,
                        0,
                        0,
                        rest[y, x, 0],
                    )
                if not covered:
                    row[SIZE : BLUE + 1] = np.nan
                tiles[n, 0], tiles[n, 1], n = y, x, n + 1
    return tiles[:n].copy(), values[:n].copy()


@kernel
def _around(carried: Table, looks: Table, y: int, x: int, row: Table) -> None:
    """The traits that are taken over a tile and its eight neighbours."""
    vx = vy = count = depth = red = blue = weight = 0.0
    for j in range(max(0, y - 1), min(len(looks), y + 2)):
        for i in range(max(0, x - 1), min(looks.shape[1], x + 2)):
            if carried[j, i, _FRESH] == 1:
                vx, vy, count = vx + carried[j, i, _VX], vy + carried[j, i, _VY], count + 1
            depth, weight = max(depth, looks[j, i, 1]), weight + looks[j, i, 4]
            red, blue = red + looks[j, i, 2], blue + looks[j, i, 3]
    row[VX], row[VY] = vx / max(count, 1), vy / max(count, 1)
    row[BULK], row[SIZE] = np.log(np.hypot(vx, vy) / 15 + CRAWL / 2), np.log(depth + 0.004)
    grey = np.hypot(red, blue) <= weight  # as under infrared, which says nothing of colour
    row[RED], row[BLUE] = (np.nan, np.nan) if grey else (red / weight, blue / weight)
