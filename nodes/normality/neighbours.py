"""How far a visitor's looks are from those of the others."""

from dataclasses import field
from typing import Any

import numpy as np

from tectum import (
    Count,
    Description,
    Descriptions,
    Feature,
    FeatureTables,
    Floats,
    Memory,
    MemoryFileError,
    Scores,
    node,
)
from tectum.nodes.normality.grid import fold_of
from tectum.nodes.normality.model import GROWTH
from tectum.nodes.normality.visitors import scores_for, visitor_rows
from tectum.nodes.visits.crops import forget_oldest

NO_SCORES = Scores.empty("appearance", (Feature("distance", resolution=0.02, span=(0, 2)),))
KEPT = 1024  # the latest embeddings
FEWEST = 30  # embeddings, before anything looks unusual
MAD_TO_DEVIATION = 1.4826  # for a Gaussian


@node("normality.neighbours")
class Neighbours:
    """Score each visitor by the mean distance of its embedding from the `count` nearest others'.

    The deviation is from the median of that distance among the others themselves, in robust units.
    """

    count: Count = 3
    memory: Memory
    #: By id: its latest description that was learned, and that was judged, with its distance.
    _learned: dict[int, Description] = field(default_factory=dict, init=False)
    _judged: dict[int, tuple[Description, float]] = field(default_factory=dict, init=False)
    #: How many embeddings had been learned at the last fit; and the usual distance and deviation.
    _fitted: tuple[int, float, float] = field(default=(0, 0.0, 1.0), init=False)

    def __call__(self, features: FeatureTables, descriptions: Descriptions) -> Scores:
        scores = NO_SCORES
        seen = int(self.memory.get("seen", 0))
        if seen >= FEWEST and (rows := visitor_rows(features)):
            usual, deviation = self._spread(seen)
            ids = rows.ids.tolist()
            distances = np.array([self._distance(i, descriptions.by_id.get(i)) for i in ids])
            deviations = np.nan_to_num((distances - usual) / deviation)
            known = np.broadcast_to([[usual], [min(seen, KEPT)]], (2, len(rows)))
            scores = scores_for(rows, NO_SCORES, distances, deviations, *known)
        self.learn_only(features, descriptions)
        return scores

    def learn_only(self, features: FeatureTables, descriptions: Descriptions) -> None:
        rows = None if self.memory.frozen else visitor_rows(features)
        for identity in rows.ids.tolist() if rows else ():
            one = descriptions.by_id.get(identity)
            if one and one is not self._learned.get(identity):
                self._learned[identity] = one
                forget_oldest(self._learned)
                seen = self.memory.array("seen", (), np.int64)
                shape = KEPT, len(one.embedding)
                self.memory.array("embeddings", shape, np.float32)[seen % KEPT] = one.embedding
                self.memory.array("folds", (KEPT,), np.int8)[seen % KEPT] = fold_of(identity)
                seen += 1

    def _distance(self, identity: int, one: Description | None) -> float:
        if one is None:
            return np.nan
        if identity not in self._judged or self._judged[identity][0] is not one:
            (distance,) = self._nearest(one.embedding[None], np.array([fold_of(identity)]))
            self._judged[identity] = one, float(distance)
            forget_oldest(self._judged)
        return self._judged[identity][1]

    def _spread(self, seen: int) -> tuple[float, float]:
        if seen > self._fitted[0] + GROWTH * min(self._fitted[0], KEPT):
            distances = self._nearest(self.memory["embeddings"][:seen], self.memory["folds"][:seen])
            distances = distances[np.isfinite(distances)]
            usual = float(np.median(distances)) if len(distances) else np.nan
            spread = float(np.median(abs(distances - usual))) if len(distances) else np.nan
            least = NO_SCORES.features.columns[0].resolution
            self._fitted = seen, usual, float(np.hypot(MAD_TO_DEVIATION * spread, least))
        return self._fitted[1:]

    def _nearest(self, embeddings: Floats, folds: Any) -> Floats:
        """NaN where the other folds hold too few."""
        seen = int(self.memory["seen"])
        others = self.memory["embeddings"][:seen]
        if embeddings.shape[1] != others.shape[1]:
            raise MemoryFileError("the memory holds the embeddings of another backbone or layer.")
        distances = np.sqrt((2 - 2 * embeddings @ others.T).clip(0))
        distances[folds[:, None] == self.memory["folds"][:seen]] = np.nan
        return np.asarray(np.sort(distances)[:, : self.count].mean(axis=1))
