"""How many of a camera's visitors are of each class."""

import math
from dataclasses import field

import numpy as np

from tectum import (
    Clock,
    Description,
    Descriptions,
    Feature,
    FeatureTables,
    Memory,
    Scores,
    Seconds,
    node,
)
from tectum.nodes.normality.grid import ALL_FOLDS, Sums, folds_of, of_others
from tectum.nodes.normality.model import FADE_STEPS, LONGEST_STEP
from tectum.nodes.normality.visitors import scores_for, visitor_rows
from tectum.nodes.visits.classes import LABELS, SURE
from tectum.nodes.visits.crops import forget_oldest

NO_SCORES = Scores.empty("class", (Feature("label", resolution=1.0, span=(0, len(LABELS))),))
#: More visits than this make a class no rarer. So five of a kind earn it a place on any camera.
MANY = 100.0
#: Seconds for which a label counts after a crop bore it out. In a crowd, a track may pass from a
#: cyclist to a walker.
FRESH = 2.0


@node("normality.categorical")
class Categorical:
    """Score each visitor whose label has just become sure by how few of the others had that label.

    With n of N alike, the deviation is sqrt(2 ln((min(N, 100) + 1) / (n + 1))). What was learned
    fades by 63% in `forget` seconds of footage.
    """

    forget: Seconds = 7 * 86_400.0
    memory: Memory
    #: Visits, by fold: those of each label, and last all.
    _counts: Sums = field(init=False)
    _unfaded: Sums = field(init=False)
    #: By id: the confidence of its label, and the time at which it got that.
    _sure: dict[int, tuple[float, float]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        store = self.memory.clone(frozen=False) if self.memory.frozen else self.memory
        self._counts = store.array("counts", (ALL_FOLDS, len(LABELS) + 1))
        self._unfaded = store.array("unfaded", (1,))

    def __call__(self, features: FeatureTables, descriptions: Descriptions, clock: Clock) -> Scores:
        scores = NO_SCORES
        if rows := visitor_rows(features):
            found = [descriptions.by_id.get(identity) for identity in rows.ids.tolist()]
            labels = [LABELS.index(one.label or "other") if one else 0 for one in found]
            pairs = zip(rows.ids.tolist(), found, strict=True)
            sure = [self._is_freshly_sure(*pair, clock.time) for pair in pairs]
            others = of_others(self._counts)[folds_of(rows.ids)]
            alike = others[np.arange(len(rows)), labels]
            ratio = (np.minimum(others[:, -1], MANY) + 1) / (alike + 1)
            deviations = np.sqrt(2 * np.log(ratio).clip(0)) * sure
            scores = scores_for(rows, NO_SCORES, labels, deviations, alike, others[:, -1])
        self.learn_only(features, descriptions, clock)
        return scores

    def _is_freshly_sure(self, identity: int, one: Description | None, time: float) -> bool:
        if one is None or one.confidence < SURE:
            return False
        if self._sure.get(identity, (0, 0))[0] != one.confidence:
            self._sure[identity] = one.confidence, time
            forget_oldest(self._sure)
        return time < self._sure[identity][1] + FRESH

    def learn_only(self, features: FeatureTables, descriptions: Descriptions, clock: Clock) -> None:
        if self.memory.frozen:
            return
        if (rows := visitor_rows(features)) and rows.visits is not None:
            for row in np.flatnonzero(rows.visits).tolist():
                one = descriptions.by_id.get(int(rows.ids[row]))
                if one and one.label:
                    fold = folds_of(rows.ids)[row]
                    self._counts[fold, [LABELS.index(one.label), -1]] += rows.visits[row]
        self._unfaded += min(clock.dt, LONGEST_STEP)
        if self._unfaded[0] >= self.forget / FADE_STEPS:
            self._counts *= math.exp(-self._unfaded[0] / self.forget)
            self._unfaded[0] = 0
