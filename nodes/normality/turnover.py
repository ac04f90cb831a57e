"""How often a camera's scene changes between one recording and the next."""

import math
from dataclasses import field

import numpy as np

from tectum import Changes, Feature, Features, Memory, Scores, node
from tectum.nodes.normality.grid import ALL_FOLDS, Sums, fold_of, of_others

KINDS = ("gone", "new")
COLUMNS = tuple(Feature(kind, resolution=1.0) for kind in KINDS)
NO_SCORES = Scores.empty("scene", COLUMNS)
#: Until a camera has shown otherwise, its scene changes in one pause of this many.
PRIOR_PAUSES = 10.0
REMEMBERED = 200.0  # pauses, over which the counts fade by 63%


@node("normality.turnover")
class Turnover:
    """Score what is gone or new by the share of the other pauses in which anything was."""

    memory: Memory
    _counts: Sums = field(init=False)  # for each fold: pauses, and those with a change

    def __post_init__(self) -> None:
        store = self.memory.clone(frozen=False) if self.memory.frozen else self.memory
        self._counts = store.array("pauses", (ALL_FOLDS, 2))

    def __call__(self, changes: Changes, pause: int) -> Scores:
        if pause and not self.memory.frozen:
            self._counts *= math.exp(-1 / REMEMBERED)
            self._counts[fold_of(pause)] += 1, bool(changes.items)
        if not changes.items:
            return NO_SCORES
        items = changes.items
        pauses, changed = of_others(self._counts)[fold_of(items[0].visitor)]
        deviation = math.sqrt(-2 * math.log((changed + 1) / (pauses + PRIOR_PAUSES)))
        kinds = np.array([[one.kind == kind for kind in KINDS] for one in items], np.float32)
        ones = np.ones(len(items), np.float32)
        rows = Features(
            "scene",
            COLUMNS,
            kinds,
            boxes=np.array([one.box for one in items], np.float32),
            ids=np.array([one.visitor for one in items], np.int64),
            weights=ones,
            confidence=ones,
            since=np.array([one.since for one in items]),
        )
        figures = np.array([deviation, changed, pauses], np.float32)
        return Scores(rows, KINDS, *(figures[:, None, None] * kinds))
