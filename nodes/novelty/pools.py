"""Pools of Gaussians over speed, for each tile and compass direction (Burlone 2006, 4.4.1)."""

from dataclasses import field
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from tectum import (
    Clock,
    Exposure,
    Fraction,
    Memory,
    NonNegative,
    Positive,
    TileMotion,
    kernel,
    node,
)

PAPER_RATE = 29.97  # frames a second
DIRECTIONS = ("east", "south", "west", "north")
# A cluster's fields. Its weight is in seconds of observation, so that the frame rate drops out.
WEIGHT, MEAN, SQUARES, MERGED, BORN, USED = range(6)


class Pooled(NamedTuple):
    #: For each moving tile: its cluster, as that stood when the object entered the tile.
    passing: Exposure
    #: For each tile that has ever moved: its first cluster, as that stands now (Fig. 26).
    standing: Exposure


@node("novelty.pools")
class Pools:
    """Merge each moving tile's speed into the nearest Gaussian, or split off a new one.

    A Gaussian takes any value until it has `young_samples`, counted at 29.97 a second; after that,
    values within `deviations`. Its deviation is at least `floor` of its mean, plus `min_speed`,
    the speed under which a tile stands still. A full pool drops its least recently used cluster.
    A pass is over when its tile has been still for more than `gap` seconds.
    """

    young_samples: NonNegative = 20
    deviations: Positive = 3.0
    floor: Fraction = 0.1
    min_speed: Positive = 0.005
    capacity: Annotated[int, Ge(1), Le(64)] = 6
    gap: NonNegative = 0.0
    memory: Memory
    _entry: NDArray[np.float64] | None = field(default=None, init=False)
    _idle: NDArray[np.float64] = field(init=False)

    def __call__(self, motion: TileMotion, clock: Clock) -> Pooled:
        grid = motion.velocity.shape[:2]
        clusters = self.memory.array("clusters", (*grid, len(DIRECTIONS), self.capacity, 6))
        first = self.memory.array("first", (*grid, 3))  # merged, born and used; 0 if none
        now = self.memory.array("now", (1,))
        if self._entry is None:
            # Each cluster's (merged, age, idle) at the start of the present pass, or -1.
            self._entry = np.full((*grid, len(DIRECTIONS), self.capacity, 3), -1.0)
            self._idle = np.full(grid, np.inf)
        dt = 0.0 if self.memory.frozen else clock.dt
        now += dt
        rules = (
            self.young_samples / PAPER_RATE,
            self.deviations,
            self.floor,
            self.min_speed,
            self.gap,
        )
        state = clusters, first, self._entry, self._idle
        passing, standing = _pool(motion.velocity, *state, now[0], dt, *rules)
        result = Pooled(
            Exposure(passing[0], passing[1], passing[2], self._idle == 0),
            Exposure(standing[0], standing[1], standing[2], first[..., 1] > 0),
        )
        self._idle += clock.dt * ~result.passing.present
        return result


@kernel
def heading(vx: float, vy: float) -> int:
    """The index in DIRECTIONS of the nearest compass point; y runs down."""
    if abs(vx) >= abs(vy):
        return 0 if vx > 0 else 2
    return 1 if vy > 0 else 3


@kernel
def _pool(
    velocity: NDArray[np.float32],
    clusters: NDArray[np.float64],
    first: NDArray[np.float64],
    entry: NDArray[np.float64],
    idle: NDArray[np.float64],
    now: float,
    dt: float,
    young: float,
    deviations: float,
    floor: float,
    min_speed: float,
    gap: float,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    rows, columns = idle.shape
    passing = np.zeros((3, rows, columns), np.float32)
    standing = np.zeros((3, rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            vx, vy = velocity[y, x, 0], velocity[y, x, 1]
            speed = np.sqrt(vx * vx + vy * vy)
            if speed >= min_speed:
                if idle[y, x] > gap:
                    entry[y, x] = -1.0
                pool, held = clusters[y, x, heading(vx, vy)], entry[y, x, heading(vx, vy)]
                k = _match(pool, speed, young, deviations, floor, min_speed)
                if k < 0 and dt > 0:  # create, or split
                    k = int(np.argmin(pool[:, USED]))
                    pool[k], held[k] = 0.0, 0.0
                    pool[k, WEIGHT], pool[k, MEAN], pool[k, BORN], pool[k, USED] = (
                        dt,
                        speed,
                        now,
                        now,
                    )
                    if first[y, x, 1] == 0:
                        first[y, x, 1:] = now
                elif k >= 0:
                    if held[k, 0] < 0:
                        held[k, 0], held[k, 1] = pool[k, MERGED], now - pool[k, BORN]
                        held[k, 2] = now - pool[k, USED]
                    for i in range(3):
                        passing[i, y, x] = held[k, i]
                    if dt > 0:
                        _merge(pool[k], speed, now, dt)
                        if pool[k, BORN] == first[y, x, 1]:
                            first[y, x, 0], first[y, x, 2] = pool[k, MERGED], now
            idle[y, x] = 0 if speed >= min_speed else max(idle[y, x], 1e-9)
            standing[0, y, x], standing[1, y, x] = first[y, x, 0], now - first[y, x, 1]
            standing[2, y, x] = now - first[y, x, 2]
    return passing, standing


@kernel
def _match(
    pool: NDArray[np.float64],
    value: float,
    young: float,
    deviations: float,
    floor: float,
    least: float,
) -> int:
    """The cluster with the nearest mean among those that would take the value, or -1."""
    best, nearest = -1, np.inf
    for k in range(len(pool)):
        weight, mean = pool[k, WEIGHT], pool[k, MEAN]
        if weight > 0:
            deviation = max(np.sqrt(pool[k, SQUARES] / weight), floor * mean + least)
            gap = abs(value - mean)
            if gap < nearest and (weight < young or gap <= deviations * deviation):
                best, nearest = k, gap
    return best


@kernel
def _merge(cluster: NDArray[np.float64], value: float, now: float, dt: float) -> None:
    """West's weighted update of a mean and a sum of squares."""
    gap = value - cluster[MEAN]
    cluster[WEIGHT] += dt
    cluster[MEAN] += gap * dt / cluster[WEIGHT]
    cluster[SQUARES] += dt * gap * (value - cluster[MEAN])
    cluster[MERGED] += dt
    cluster[USED] = now
