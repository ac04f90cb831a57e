"""The trials, and who may see which.

Each fold has a search that sees only the scores of the other folds, and a last search sees all.
A point that a search proposed carries what that search saw. So a fold's search uses only its own
trials and those that were proposed blind, which all share.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tectum.errors import TectumError, UsageError
from tectum.graph.flat import FlatGraph
from tectum.tuning.objective import Objective
from tectum.tuning.space import Point, Space

#: Trials that are spread evenly before any score is used.
BLIND_TRIALS = 20
#: Trials in one pass over the inputs. More share its cost; fewer let the sampler learn sooner.
ROUND_TRIALS = 27
#: The search that sees every input. Those of the folds are numbered from 1.
WHOLE = 0


@dataclass
class Candidate:
    number: int
    point: Point
    settings: dict[str, Any]
    #: The search that proposed it, or None if no score had a part in that.
    proposer: int | None
    #: Its value on the inputs of each search. Empty if it failed.
    values: list[float] = field(default_factory=list)
    fault: str = ""


def deal_folds(inputs: int, folds: int, seed: int) -> NDArray[np.intp]:
    """The fold of each input, from 1."""
    return np.random.default_rng(seed).permutation(inputs) % folds + 1


class Search:
    def __init__(
        self, space: Space, objective: Objective, folds: NDArray[np.intp], seed: int
    ) -> None:
        self.candidates: list[Candidate] = []
        self._space = space
        self._objective = objective
        self._seed = seed
        self._subsets = [folds != search for search in range(folds.max() + 1)]

    def run(self, trials: int, progress: Callable[[float, str], None]) -> None:
        """Proposals depend only on the seed and the scores, so a second run retraces the first."""
        from tectum.tuning.sampling import spread_evenly

        if self._space.size <= trials:
            blind = self._space.grid()
            trials = len(blind)
        else:
            blind = spread_evenly(self._space, min(trials, BLIND_TRIALS), self._seed)
        while (done := len(self.candidates)) < trials:
            numbers = range(done, min(trials, done + ROUND_TRIALS))
            unseen = [self._candidate(n, blind[n], None) for n in numbers if n < len(blind)]
            batch = unseen or self._proposed(numbers)
            text = f"trials {done + 1} to {done + len(batch)} of {trials}"
            self._score(batch, partial(_report, progress, text, done / trials, len(batch) / trials))
            self.candidates += batch

    def best(self, search: int) -> Candidate:
        """Of equals, the first."""
        chosen = min(self._visible(search), key=partial(self._loss, search))
        if self._loss(search, chosen) < math.inf:
            return chosen
        if chosen.fault and all(candidate.fault for candidate in self._visible(search)):
            raise TectumError(f"no trial could be scored. The first failed so: {chosen.fault}")
        where = "these inputs" if search == WHOLE else f"the inputs outside fold {search}"
        name = self._objective.metric.name
        raise TectumError(f"{name} has no value on {where}: give more inputs, or another --metric.")

    def _visible(self, search: int) -> list[Candidate]:
        return [c for c in self.candidates if search == WHOLE or c.proposer in (None, search)]

    def _loss(self, search: int, candidate: Candidate) -> float:
        """A failure is the worst, so that the sampler keeps away from it."""
        if candidate.fault or math.isnan(value := candidate.values[search]):
            return math.inf
        return value if self._objective.metric.example.lower_is_better else -value

    def _proposed(self, numbers: range) -> list[Candidate]:
        """The searches take turns."""
        from tectum.tuning.sampling import propose

        batch = []
        for search in range(len(self._subsets)):
            if own := [n for n in numbers if (n - BLIND_TRIALS) % len(self._subsets) == search]:
                history = [(c.point, self._loss(search, c)) for c in self._visible(search)]
                points = propose(self._space, history, self._seed, own)
                batch += [self._candidate(*pair, search) for pair in zip(own, points, strict=True)]
        return sorted(batch, key=lambda candidate: candidate.number)

    def _candidate(self, number: int, point: Point, proposer: int | None) -> Candidate:
        return Candidate(number, point, self._space.settings(point), proposer)

    def _score(self, batch: list[Candidate], progress: Callable[[float], None]) -> None:
        keys: dict[int, str] = {}
        graphs: dict[str, FlatGraph] = {}
        for candidate in batch:
            try:
                graph = self._space.resolve(candidate.settings)
            except UsageError as error:
                candidate.fault = " ".join(str(error).splitlines())
            else:
                keys[candidate.number] = self._objective.key(graph)
                graphs[keys[candidate.number]] = graph
        faults = self._objective.score(graphs, progress)
        for candidate in (candidate for candidate in batch if not candidate.fault):
            key = keys[candidate.number]
            candidate.fault = faults.get(key, "")
            if key not in faults:
                candidate.values = self._objective.values(key, self._subsets)


def _report(
    progress: Callable[[float, str], None], text: str, start: float, span: float, share: float
) -> None:
    progress(start + span * share, text)
