"""What the normality models share: learning by place, leaving out, and forgetting."""

import math
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from tectum import (
    Clock,
    Feature,
    Features,
    FeatureTables,
    Floats,
    Memory,
    Positive,
    Scores,
    ScoreTables,
    Seconds,
    kernel,
)
from tectum.nodes.normality import traffic
from tectum.nodes.normality.grid import (
    ALL_FOLDS,
    CELLS,
    Sums,
    blurred,
    deposit,
    of_others,
    slots_of,
)

#: Cells: the deviations of the blur by which a place borrows from its neighbours. Perspective
#: changes little along a row, so it borrows more from the side.
ACROSS, DOWN = 13.0, 1.5
SCENE_WEIGHT = 0.1  # the whole scene counts at each place as this many passes
#: With this few passes near a place, its deviations count 71%: the perspective there is unknown.
UNSEEN = 0.15
FEW = 3.0  # and so they do if the camera has had this few other visits
PRIOR_WEIGHT = 3.0  # a column's prior counts in the scene as this many rows
GROWTH = 0.2  # a table is fitted again once it has learned this much more
FADE_STEPS = 20  # in `forget` seconds
LONGEST_STEP = 2.0  # seconds that one frame may count for; a gap in a recording is no time


def array_name(table: str, columns: tuple[Feature, ...]) -> str:
    """The name under which a memory holds a table's sums."""
    return f"{table}.{'+'.join(column.name for column in columns)}"


class Estimator:
    """A density for each column at each place, made from sums of terms of the values."""

    #: The number of terms of one value.
    terms: ClassVar[int]

    def __init__(self, columns: tuple[Feature, ...]) -> None:
        self.columns = columns

    def terms_of(self, values: Floats) -> Floats:
        """(n, columns x terms). The first term is 1 for a known value; all are 0 for NaN."""
        raise NotImplementedError

    def fit(self, sums: Sums) -> None:
        """Take the sums of each slot: (slots, columns, terms)."""
        raise NotImplementedError

    def judge(self, values: Floats, slots: NDArray[np.int64], out: Floats) -> None:
        """Fill `out`, which is (2, n, columns): the deviations, and the usual values."""
        raise NotImplementedError


class _Table:
    """What is known of one table of features."""

    def __init__(self, rows: Features, estimator: Estimator, memory: Memory, needed: float) -> None:
        self._estimator = estimator
        self.names = tuple(column.name for column in rows.columns)
        shape = ALL_FOLDS, CELLS + 1, len(self.names) * estimator.terms
        self._sums = memory.array(array_name(rows.name, rows.columns), shape)
        self._visits = memory.array("visits", (ALL_FOLDS,))
        self._traffic = None
        if rows.velocities is not None and rows.visits is not None:
            self._traffic = traffic.Traffic(memory, rows.name, needed)
            self.names += traffic.NAMES
        self._known = float(self._sums[:, CELLS, :: estimator.terms].sum(axis=0).max())
        self._none: Scores | None = None  # for the last table with no rows
        self._learned = math.inf  # the weight added since the last fit

    def learn(self, rows: Features, clock: Clock, share: float) -> None:
        weights = rows.weights if share == 1 else rows.weights * np.float32(share)
        deposit(self._sums, rows.ids, rows.boxes, weights, self._estimator.terms_of(rows.values))
        if self._traffic:
            self._traffic.learn(rows, weights, clock, share)
        weight = float(weights.sum())
        self._learned += weight
        self._known += weight

    def fade(self, kept: float) -> None:
        self._sums *= kept
        self._known *= kept
        self._learned = math.inf
        if self._traffic:
            self._traffic.fade(kept)

    def judge(self, rows: Features, clock: Clock) -> Scores:
        if self._none and rows is self._none.features:
            return self._none
        out = np.zeros((3, len(rows.ids), len(self.names)), np.float32)
        scores = Scores(rows, self.names, out[0], out[1], out[2])
        if not len(rows.ids):
            self._none = scores
            return scores
        if self._learned > GROWTH * self._known + 1:
            self._fit()
        slots = slots_of(rows.ids, rows.boxes)
        count = len(rows.columns)
        self._estimator.judge(rows.values, slots, out[:2, :, :count])
        _qualify(slots, self._trust, self._evidence, out)
        if self._traffic:
            self._traffic.judge(rows, slots, clock, out[:, :, count:])
        return scores

    def _fit(self) -> None:
        estimator = self._estimator
        others = of_others(self._sums)
        priors = [[np.nan if c.prior is None else c.prior for c in estimator.columns]]
        scene = others[:, CELLS:] + PRIOR_WEIGHT * estimator.terms_of(np.array(priors, np.float32))
        scene = scene.reshape(ALL_FOLDS, 1, -1, estimator.terms)
        local = blurred(others, ACROSS, DOWN).reshape(ALL_FOLDS, CELLS, -1, estimator.terms)
        sums = local + SCENE_WEIGHT * scene / np.maximum(scene[..., :1], 1)
        estimator.fit(sums.reshape(ALL_FOLDS * CELLS, -1, estimator.terms))
        self._evidence = local[..., 0].reshape(ALL_FOLDS * CELLS, -1)
        expected = np.array([column.prior is not None for column in estimator.columns])
        self._trust = np.where(expected, 1, np.sqrt(self._evidence / (self._evidence + UNSEEN)))
        if self._visits.any():
            visits = of_others(self._visits).repeat(CELLS)[:, None]
            self._trust *= np.where(expected, 1, np.sqrt(visits / (visits + FEW)))
        if self._traffic:
            self._traffic.fit()
        self._learned = 0.0


@kernel
def _qualify(slots: NDArray[np.int64], trust: Sums, evidence: Sums, out: Floats) -> None:
    for n in range(len(slots)):
        for k in range(trust.shape[1]):
            out[0, n, k] *= trust[slots[n], k]
            out[2, n, k] = evidence[slots[n], k]


@dataclass(kw_only=True, eq=False)
class NormalityModel:
    """Learns tables of features by place. A subclass names the estimator of their columns."""

    estimator: ClassVar[type[Estimator]]

    forget: Seconds = 86_400.0
    needed: Positive = 25.0
    memory: Memory
    _tables: dict[str, _Table] = field(default_factory=dict, init=False)
    _store: Memory = field(init=False)
    #: Seconds of footage: in all, as faded; in the latest input; and since the last fading.
    _times: list[Sums] = field(init=False)
    _share: float = field(default=1.0, init=False)

    def __post_init__(self) -> None:
        memory = self._store = self.memory
        if memory.frozen:
            self._store = memory.clone(frozen=False)
            length = float(self._store.array("latest", (1,))[0])
            # Of a recording that outlasts the memory, what was forgotten is learned again.
            outlasts = memory.hindsight and length > self.forget / FADE_STEPS
            self._share = -math.expm1(-length / self.forget) if outlasts else 0.0
        else:
            memory.array("latest", (1,))[0] = 0
        self._times = [self._store.array(name, (1,)) for name in ("seconds", "latest", "unfaded")]

    def __call__(self, features: FeatureTables, clock: Clock) -> ScoreTables:
        scores = {key: self._table(rows).judge(rows, clock) for key, rows in features.items()}
        self.learn_only(features, clock)
        return scores

    def learn_only(self, features: FeatureTables, clock: Clock) -> None:
        if self._share:
            for rows in features.values():
                table = self._table(rows)
                if len(rows.ids):
                    table.learn(rows, clock, self._share)
            self._advance(min(clock.dt, LONGEST_STEP))

    def _table(self, rows: Features) -> _Table:
        if rows.name not in self._tables:
            estimator = self.estimator(rows.columns)
            self._tables[rows.name] = _Table(rows, estimator, self._store, self.needed)
        return self._tables[rows.name]

    def _advance(self, dt: float) -> None:
        seconds, latest, unfaded = self._times
        seconds[0] += self._share * dt
        latest[0] += dt
        unfaded[0] += dt
        if unfaded[0] >= self.forget / FADE_STEPS:
            kept = math.exp(-unfaded[0] / self.forget)
            for table in self._tables.values():
                table.fade(kept)
            seconds *= kept
            self._store.array("visits", (ALL_FOLDS,))[:] *= kept
            unfaded[0] = 0
