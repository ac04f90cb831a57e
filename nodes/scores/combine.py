"""One score for each visitor, from the deviations of all its rows."""

import math
from dataclasses import field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tectum import (
    Clock,
    Floats,
    NonNegative,
    Reason,
    Scores,
    ScoreTables,
    Surprise,
    UsageError,
    kernel,
    node,
)


class _Rule(NamedTuple):
    """How a deviation of z becomes a score: weight x (|z| - slack), averaged over `seconds`."""

    below: float  # the weight of a deviation below the usual
    above: float
    seconds: float
    #: Deviations that count for nothing, since errors of segmentation give as many.
    slack: float = 0.0
    #: The most that it gives, for a measure that says little about how much it is out. One that is
    #: held under 1 only ranks: it is left out of the norm, so it cannot help to make an event.
    most: float = math.inf


RULES = {
    "objects.speed": _Rule(0.28, 0.45, 0.6, slack=1.0),
    "objects.pace": _Rule(0.2, 0.0, 0.6),
    "objects.size": _Rule(0.0, 0.5, 0.6, slack=1.2),
    "objects.red": _Rule(0.3, 0.3, 0.6, slack=2.5),
    "objects.blue": _Rule(0.3, 0.3, 0.6, slack=2.5),
    "objects.place": _Rule(0.0, 0.25, 0.6, slack=3.0, most=1.2),
    "objects.heading": _Rule(0.0, 0.28, 1.0, slack=2.0),
    "objects.first": _Rule(0.0, 1.2, 0.6, slack=2.0),
    "objects.scarcity": _Rule(0.0, 1.0, 0.0),
    "motion.speed": _Rule(0.0, 0.44, 0.0),
    "motion.lingering": _Rule(0.0, 0.28, 0.0, most=0.98),
    "stays.stopped": _Rule(0.0, 0.53, 0.0, slack=1.5),
    "stays.left": _Rule(0.0, 0.53, 0.0, slack=1.5),
    "stays.taken": _Rule(0.0, 0.8, 0.0, slack=1.0),
    "time.hour": _Rule(0.0, 1.4, 0.0, slack=1.1),
    "class.label": _Rule(0.0, 1.0, 0.0, slack=1.4),
    "appearance.distance": _Rule(0.0, 0.5, 0.6, slack=1.5, most=0.98),
    "scene.gone": _Rule(0.0, 0.75, 0.0),
    "scene.new": _Rule(0.0, 0.75, 0.0),
}
OTHER = _Rule(1 / 3, 1 / 3, 0.5)  # for a plugin's scores
BELOW, ABOVE, SECONDS, SLACK, MOST = range(5)
SLOWER = 3.0  # times as long for a deviation below the usual to show, since many pause or split
FASTEST_RISE = 0.55  # in one frame, so that no single frame makes an event
POWER = 3  # of the norm: at 2, many slight deviations add up to an event too easily
EXPLAINED, TOLD = 0.5, 0.5  # the least score that gets reasons; the least share that is one
SLOTS = 1024  # visitors that are followed at once
NOBODY = Surprise(np.zeros(0, np.int64), np.zeros(0, np.float32), np.zeros((0, 4), np.float32), ())


@node("scores.combine")
class Combine:
    """Each visitor's score: the 3-norm of its weighted deviations, each averaged over a moment.

    Of a table with many rows for a visitor, the most unusual row counts. `weights` changes the
    weights (below the usual, above it) of any score, as in `{objects.size: [0, 0.5]}`.
    """

    weights: dict[str, tuple[NonNegative, NonNegative]] = field(default_factory=dict)
    _kinds: list[tuple[str, int, int]] = field(default_factory=list, init=False)
    #: For each table: the place among those of its first score.
    _firsts: list[int] = field(default_factory=list, init=False)
    _frames: int = field(default=0, init=False)
    _recording: int = field(default=0, init=False)
    _rules: Floats = field(init=False)
    _levels: Floats = field(init=False)
    _owners: NDArray[np.int64] = field(
        default_factory=lambda: np.zeros(SLOTS, np.int64), init=False
    )

    def __call__(self, scores: ScoreTables, clock: Clock) -> Surprise:
        tables = list(scores.values())
        if not self._kinds:
            self._start(tables)
        if clock.recording.number != self._recording and not clock.recording.continues:
            self._frames = 0
            self._levels[:] = 0
        self._recording = clock.recording.number
        # The first frame shows no motion; the next few take a plain average, which starts sooner.
        least_rate = 1 / max(self._frames, 1)
        self._frames += 1
        filled = [place for place, table in enumerate(tables) if len(table.deviations)]
        if not filled:
            return NOBODY
        ids = _distinct(np.concatenate([tables[place].features.ids for place in filled]))
        parts = np.zeros((len(ids), len(self._kinds)), np.float32)
        boxes = np.empty((len(ids), 4), np.float32)
        rows = np.full((len(tables), len(ids)), -1)
        for place in reversed(filled):  # so that a visitor is left with the box of its first table
            own = tables[place].features
            given = own.ids, tables[place].deviations, own.confidence, own.boxes
            _worst(ids, *given, self._rules, self._firsts[place], parts, boxes, rows[place])
        totals = _average(ids, parts, self._rules, self._levels, self._owners, clock.dt, least_rate)
        reasons = [
            self._explain(tables, rows[:, n], parts[n], boxes[n], total)
            if total >= EXPLAINED
            else ()
            for n, total in enumerate(totals.tolist())
        ]
        return Surprise(ids, totals, boxes, tuple(reasons))

    def _start(self, tables: list[Scores]) -> None:
        for place, table in enumerate(tables):
            self._firsts.append(len(self._kinds))
            kinds = (f"{table.features.name}.{name}" for name in table.names)
            self._kinds += [(kind, place, column) for column, kind in enumerate(kinds)]
        rules = {kind: RULES.get(kind, OTHER) for kind, _, _ in self._kinds}
        for kind, weights in self.weights.items():
            if kind not in rules:
                raise UsageError(
                    f'there is no score "{kind}" to weigh: there are {", ".join(rules)}.'
                )
            rules[kind] = rules[kind]._replace(below=weights[0], above=weights[1])
        self._rules = np.array([rules[kind] for kind, _, _ in self._kinds], np.float32)
        self._levels = np.zeros((SLOTS, len(self._kinds)), np.float32)

    def _explain(
        self,
        tables: list[Scores],
        rows: NDArray[np.int64],
        parts: Floats,
        box: Floats,
        total: float,
    ) -> tuple[Reason, ...]:
        """A visitor's reasons. Its box is that of the strongest."""
        chosen = rows.tolist()
        least = TOLD * min(total, 1)
        told = [(score, self._kinds[k]) for k, score in enumerate(parts.tolist()) if score >= least]
        found = []
        for score, (kind, place, column) in sorted(told, reverse=True):
            if (row := chosen[place]) >= 0:
                table = tables[place]
                found.append(_reason(kind, score, table, row, column))
                if len(found) == 1:
                    box[:] = table.features.boxes[row]
        return tuple(found)


def _reason(kind: str, score: float, table: Scores, row: int, column: int) -> Reason:
    features = table.features
    value = 0.0
    if column < len(features.columns):
        value = features.values.item(row, column)
    elif features.velocities is not None:
        value = math.atan2(features.velocities.item(row, 1), features.velocities.item(row, 0))
    usual, evidence = table.usual.item(row, column), table.evidence.item(row, column)
    since = None if features.since is None else features.since.item(row)
    return Reason(kind, score, value, usual, evidence, since)


@kernel
def _distinct(ids: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.unique(ids)


@kernel
def _worst(
    ids: NDArray[np.int64],
    owners: NDArray[np.int64],
    deviations: Floats,
    confidence: Floats,
    row_boxes: Floats,
    all_rules: Floats,
    first: int,
    parts: Floats,
    boxes: Floats,
    chosen: NDArray[np.int64],
) -> None:
    """For each visitor: its most unusual row of one table, and that row's weighted deviations."""
    rules = all_rules[first:]
    highest = np.full(len(ids), -1.0)
    weighted = np.empty(deviations.shape[1], np.float32)
    for row in range(len(owners)):
        total = 0.0
        for k in range(len(weighted)):
            z = deviations[row, k] * confidence[row]
            weight = rules[k, ABOVE] if z > 0 else -rules[k, BELOW]
            weighted[k] = max(0, abs(z) - rules[k, SLACK]) * weight
            total += abs(weighted[k]) ** POWER
        n = np.searchsorted(ids, owners[row])
        if total > highest[n]:
            highest[n] = total
            parts[n, first : first + len(weighted)] = weighted
            chosen[n] = row
    for n in np.flatnonzero(chosen >= 0):
        boxes[n] = row_boxes[chosen[n]]


@kernel
def _average(
    ids: NDArray[np.int64],
    parts: Floats,
    rules: Floats,
    levels: Floats,
    owners: NDArray[np.int64],
    dt: float,
    least_rate: float,
) -> Floats:
    """Let each part rise as a running average from 0, and fall at once. Give their norms."""
    totals = np.zeros(len(ids), np.float32)
    for n in range(len(ids)):
        slot = ids[n] % SLOTS
        if owners[slot] != ids[n]:
            owners[slot] = ids[n]
            levels[slot] = 0
        for k in range(parts.shape[1]):
            part = abs(parts[n, k])
            seconds = rules[k, SECONDS] * (SLOWER if parts[n, k] < 0 else 1)
            rate = max(least_rate, 1 - np.exp(-dt / seconds))
            rise = rate * (part - levels[slot, k])
            level = levels[slot, k] + (min(rise, FASTEST_RISE) if seconds else rise)
            levels[slot, k] = min(part, level)
            parts[n, k] = min(levels[slot, k], rules[k, MOST])
            if rules[k, MOST] >= 1:
                totals[n] += parts[n, k] ** POWER
        totals[n] = max(totals[n] ** (1 / POWER), parts[n].max())
    return totals
