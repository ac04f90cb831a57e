"""How many visitors a camera has had, where they went, and which way."""

import math

import numpy as np
from numpy.typing import NDArray

from tectum import Clock, Features, Floats, Memory, kernel
from tectum.nodes.features.objects import EDGE
from tectum.nodes.normality.grid import (
    ALL_FOLDS,
    CELLS,
    ID_PERIOD,
    SIDE,
    Sums,
    blurred,
    cells_under,
    deposit,
    fold_of,
    of_others,
)

NAMES = ("place", "heading", "first", "scarcity")
HEADINGS = 8
REACH = 0.8  # cells: the deviation of the blur by which a pass also counts beside its box
MANY = 20.0  # passes, after which a place or heading is no more usual for having more
PSEUDO = 0.5  # passes added to a count before its logarithm
#: Passes whose logarithm is this far under the highest are left out of the spread, if they are few.
STRAY, FEW_STRAYS = 2.8, 0.15
RESOLUTION = 0.25  # the least standard deviation of those logarithms
MOST_SCARCE = 1.5  # the scarcity of a camera's only visitor
STEADY = 7.0  # seconds: with a visit this often, each counts twice, since traffic is steady
ESTABLISHED = 12  # visits that must have kept away from a place, for the first one there to count
MOST_SHARE = 0.3  # of the visits at one place; a few who pace about would count for more
SAME_VISIT = 30.0  # seconds within which an id means the same visitor
# The columns of the record of each cell's first visitor.
FIRST_ID, FIRST_TIME, BEFORE = range(3)


class Traffic:
    """The passes of one table's visitors, by cell and heading."""

    def __init__(self, memory: Memory, name: str, needed: float) -> None:
        self._passes = memory.array(f"{name}.passes", (ALL_FOLDS, CELLS + 1, HEADINGS))
        self._totals = memory.array("visits", (ALL_FOLDS,))
        self._first = memory.array(f"{name}.first", (CELLS, 3))
        self._seconds = memory.array("seconds", (1,))
        self._needed = needed

    def learn(self, rows: Features, weights: Floats, clock: Clock, share: float) -> None:
        assert rows.velocities is not None and rows.visits is not None
        terms = _count(self._totals, rows.ids, rows.velocities, rows.visits, share)
        deposit(self._passes, rows.ids, rows.boxes, weights, terms)
        _note_first(self._first, rows.ids, rows.boxes, _lasting_time(clock), self._totals)

    def fade(self, kept: float) -> None:
        self._passes *= kept
        self._first[:, BEFORE] *= kept

    def fit(self) -> None:
        """Work out the deviations for each fold, cell and heading."""
        others = blurred(of_others(self._passes), REACH, REACH)
        self._count = others.sum(axis=2, keepdims=True)
        alike = others + np.roll(others, 1, axis=2) + np.roll(others, -1, axis=2)
        own = self._passes[:, :CELLS]
        self._place = _deviations(_log_count(self._count), own.sum(axis=2, keepdims=True))
        self._heading = _deviations(_log_count(alike) - _log_count(self._count), own)
        self._way = others.argmax(axis=2)
        # A visitor adds at most one visit. Leaving out its whole fold would be a matter of luck.
        self._visits = self._totals.sum() - np.minimum(self._totals, 1)
        earned = self._visits * (1 + (STEADY * self._visits / max(self._seconds[0], STEADY)) ** 2)
        self._scarcity = np.minimum(MOST_SCARCE, self._needed / (earned + 1e-6))

    def judge(self, rows: Features, slots: NDArray[np.int64], clock: Clock, out: Floats) -> None:
        """Fill `out`, which is (3, n, NAMES): deviations, what is usual, and evidence."""
        assert rows.velocities is not None
        time = _lasting_time(clock)
        by_cell = self._count, self._place, self._heading, self._way, self._first
        by_fold = self._visits, self._scarcity
        _judge(rows.ids, rows.boxes, rows.velocities, slots, time, *by_cell, *by_fold, out)


def _lasting_time(clock: Clock) -> float:
    """Seconds on a scale that does not depend on which other recordings are in the input."""
    started = clock.recording.started
    return clock.time - clock.recording.offset + (started.timestamp() if started else 0)


@kernel
def _lasting_id(identity: int) -> int:
    """The same for an id. It is never 0."""
    return 1 + identity % ID_PERIOD


def _log_count(passes: Sums) -> Sums:
    return np.asarray(np.log(np.minimum(passes, MANY) + PSEUDO))


def _deviations(values: Sums, weights: Sums) -> Sums:
    """How far each value is below those that the other folds' visitors met with."""
    strays = weights * (values < values.max() - STRAY)
    if strays.sum() < FEW_STRAYS * weights.sum():  # or each of them would hide the others
        weights = weights - strays
    moments = np.stack([(weights * values**power).sum(axis=(1, 2)) for power in range(3)], axis=1)
    weight, total, squares = of_others(moments).T[..., None, None]
    mean = total / (weight + 1e-9)
    spread = np.sqrt((squares / (weight + 1e-9) - mean**2).clip(0) + RESOLUTION**2)
    return np.asarray((mean - values).clip(0) / spread * (weight > 0))


@kernel
def heading(vx: float, vy: float) -> int:
    """The nearest of HEADINGS, clockwise from the right."""
    return int(np.floor(np.arctan2(vy, vx) / (2 * np.pi) * HEADINGS + 0.5)) % HEADINGS


@kernel
def _count(
    totals: Sums, ids: NDArray[np.int64], velocities: Floats, visits: Floats, share: float
) -> Floats:
    terms = np.zeros((len(ids), HEADINGS), np.float32)
    for n in range(len(ids)):
        if velocities[n].any():
            terms[n, heading(velocities[n, 0], velocities[n, 1])] = 1
        else:
            terms[n] = 1 / HEADINGS
        totals[fold_of(ids[n])] += share * visits[n]
    return terms


@kernel
def _note_first(
    first: Sums, ids: NDArray[np.int64], boxes: Floats, time: float, totals: Sums
) -> None:
    for n in range(len(ids)):
        left, top, right, bottom = cells_under(boxes[n])
        for row in range(max(0, top - 1), min(SIDE, bottom + 2)):
            for column in range(max(0, left - 1), min(SIDE, right + 2)):
                record = first[row * SIDE + column]
                if record[FIRST_ID] == 0:
                    record[FIRST_ID] = _lasting_id(ids[n])
                    record[FIRST_TIME] = time
                    record[BEFORE] = totals.sum()


@kernel
def _judge(
    ids: NDArray[np.int64],
    boxes: Floats,
    velocities: Floats,
    slots: NDArray[np.int64],
    time: float,
    count: Sums,
    place: Sums,
    headings: Sums,
    ways: NDArray[np.intp],
    first: Sums,
    visits: Sums,
    scarcity: Sums,
    out: Floats,
) -> None:
    deviations, usual, evidence = out[0], out[1], out[2]
    for n in range(len(ids)):
        fold, cell = divmod(slots[n], CELLS)
        here = count[fold, cell, 0]
        if boxes[n, 3] < 1 - EDGE:  # else its feet are out of view, and so is its place
            deviations[n, 0] = place[fold, cell, 0]
        usual[n, 0] = here
        evidence[n, 0] = visits[fold]
        if velocities[n].any():
            deviations[n, 1] = headings[fold, cell, heading(velocities[n, 0], velocities[n, 1])]
        usual[n, 1] = ways[fold, cell] * 2 * np.pi / HEADINGS
        evidence[n, 1] = here
        record = first[cell]
        same_time = abs(time - record[FIRST_TIME]) < SAME_VISIT
        pioneer = same_time and record[FIRST_ID] == _lasting_id(ids[n])
        if pioneer and record[BEFORE] >= ESTABLISHED:
            # The chance that all who came before kept away is (1 - share) ^ before.
            share = min(MOST_SHARE, here / (visits[fold] + 1))
            deviations[n, 2] = math.sqrt(-2 * record[BEFORE] * math.log(1 - share))
            evidence[n, 2] = record[BEFORE]
        deviations[n, 3] = scarcity[fold]
        evidence[n, 3] = visits[fold]
