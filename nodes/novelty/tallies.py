"""What each place has seen, counted in passes."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tectum import PALETTE, Image, kernel
from tectum.nodes.novelty.traits import AGE, FEATURES, STILL, TRAVEL, VX, VY, Table, Traits

Tallies = NDArray[np.float64]

HEADINGS = 8
# A tile's fields: (weight, sum, sum of squares) for each feature; then passes by heading; stops;
# passes. Norms add how well the tile's surroundings are known.
TURNS, STOPS, PASSES, KNOWN = (
    3 * FEATURES,
    *range(3 * FEATURES + HEADINGS, 3 * FEATURES + HEADINGS + 3),
)
FIELDS = PASSES + 1
#: What has come this far, in longest sides, is going somewhere.
UNDER_WAY = 0.04
COMPASS = np.exp(2j * np.pi * np.arange(HEADINGS) / HEADINGS)


@dataclass(frozen=True, eq=False)
class Norms:
    """What is usual around each tile, and in the whole scene, as it stood at one moment."""

    near: Table  # (rows, columns, FIELDS + 1)
    scene: Table  # (FIELDS,)
    #: From 0 to 1: how far the scene's places each keep to one direction.
    one_way: float

    @classmethod
    def of(cls, tallies: Tallies) -> "Norms":
        own, cross = tallies.astype(np.float32), np.ones((3, 3), np.uint8)
        # Perspective changes little along a row, so a tile borrows more from the side.
        near: Any = cv2.boxFilter(own, -1, (7, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
        near[..., STOPS] = cv2.dilate(own[..., STOPS], cross, iterations=2)
        known = near[..., PASSES] = cv2.dilate(own[..., PASSES], cross)
        fringe = np.minimum(known, 1)
        for _ in range(3):
            known = np.maximum(known, fringe := 0.7 * cv2.dilate(fringe, cross))
        scene, flow = own.sum(axis=(0, 1)), np.abs(own[..., TURNS:STOPS] @ COMPASS).sum()
        return cls(np.dstack([near, known]), scene, float(flow / (scene[TURNS:STOPS].sum() or 1)))

    def draw(self, canvas: Image) -> None:
        """An arrow for each heading that is common at a place; the busier the place, the warmer."""
        canvas //= 2
        (rows, columns, _), top = self.near.shape, np.log1p(self.near[..., PASSES].max())
        cell = np.array([canvas.shape[1] / columns, canvas.shape[0] / rows])
        for row, column in np.ndindex((rows + 1) // 2, (columns + 1) // 2):
            tile = self.near[2 * row, 2 * column]
            turns, centre = tile[TURNS:STOPS], (np.array([2 * column, 2 * row]) + 0.5) * cell
            for way in np.flatnonzero((turns > 0.25 * turns.sum()) & (turns > 4)):
                tip = centre + 1.6 * cell * (COMPASS[way].real, COMPASS[way].imag)
                colour = PALETTE[0] if np.log1p(tile[PASSES]) > 0.6 * top else PALETTE[1]
                ends = centre.astype(int).tolist(), tip.astype(int).tolist()
                cv2.arrowedLine(canvas, *ends, colour, 1, cv2.LINE_AA, tipLength=0.35)


@kernel
def heading(vx: float, vy: float) -> int:
    """The index in COMPASS of the nearest heading; y runs down."""
    return int(np.floor(np.arctan2(vy, vx) / (2 * np.pi) * HEADINGS + 0.5)) % HEADINGS


class Passes:
    """The passes that are under way. Each teaches its tile once it is over, and counts as one."""

    def __init__(self, grid: tuple[int, int]) -> None:
        self._sums = np.zeros((*grid, FIELDS))
        # Seconds since the pass began, since the tile was busy, and since anything near was odd.
        self._times = np.zeros((3, *grid), np.float32)

    def observe(self, traits: Traits, features: Table, odd: NDArray[np.bool_], dt: float) -> None:
        self._times += np.float32(dt)
        _observe(traits.tiles, traits.values, features, odd, self._sums, self._times, dt)

    def commit(self, tallies: Tallies, *, everything: bool = False) -> None:
        """Something odd must first be well away, or it would make itself usual as it goes."""
        lasted, idle, calm = self._times
        over = (
            ((calm > 0.3) & ((idle > 0.5) | (lasted > 3))) | (idle > 3) | (lasted > 60) | everything
        )
        over &= (self._sums[..., PASSES] > 0) | (self._sums[..., STOPS] > 0)
        sums = self._sums[over]
        sums[:, np.arange(FIELDS) != STOPS] /= np.maximum(sums[:, PASSES:], 0.15)
        tallies[over] += sums
        self._sums[over] = 0


@kernel
def _observe(
    tiles: NDArray[np.int64],
    values: Table,
    features: Table,
    odd: Any,
    sums: Tallies,
    times: Table,
    dt: float,
) -> None:
    for n in range(len(tiles)):
        y, x, row = tiles[n, 0], tiles[n, 1], values[n]
        cell, times[1, y, x] = sums[y, x], 0
        if cell[PASSES] == 0 and cell[STOPS] == 0:
            times[0, y, x] = 0
        if odd[n]:
            times[2, max(0, y - 3) : y + 4, max(0, x - 3) : x + 4] = 0
        if row[STILL] > 0:
            cell[STOPS], times[0, y, x] = max(cell[STOPS], min(1.0, row[STILL] / 3)), 0
        elif row[AGE] > 1.5 * dt:  # it was followed from the last frame
            cell[PASSES] += dt
            cell[TURNS + heading(row[VX], row[VY])] += dt * (row[TRAVEL] > 0.9 * UNDER_WAY)
            for f in range(FEATURES):
                if not np.isnan(features[n, f]):
                    cell[3 * f] += dt
                    cell[3 * f + 1] += dt * features[n, f]
                    cell[3 * f + 2] += dt * features[n, f] ** 2
