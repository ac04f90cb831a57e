"""Every variant's scores on every input, packed so that a score costs little more than its rows."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from tectum.comparison.trial import Result
from tectum.runner.record import Record
from tectum.values.scores import Score


class Column:
    """One variant's scores on one metric. It gives each input's in turn, or None."""

    def __init__(self, example: Score, inputs: int) -> None:
        #: Any one of its scores, which says how they are pooled and which way is better.
        self.example = example
        self._cells = array("d")
        #: For each input: where its cells start and end.
        self._spans = np.zeros((inputs, 2), np.int64)

    def add(self, place: int, score: Score) -> None:
        start = len(self._cells)
        self._cells.frombytes(score.rows.astype(np.float64).tobytes())
        self._spans[place] = start, len(self._cells)

    def __iter__(self) -> Iterator[Score | None]:
        return map(self.score, range(len(self._spans)))

    def score(self, place: int) -> Score | None:
        start, end = self._spans[place].tolist()
        if start == end:
            return None
        rows = np.array(self._cells[start:end]).reshape(-1, self.example.rows.shape[1])
        return replace(self.example, rows=rows)


class Sheet:
    """Inputs go by their places in the list of all, and variants by their indices."""

    def __init__(self, inputs: int) -> None:
        self._inputs = inputs
        self.records: dict[int, Record] = {}
        #: By metric and variant.
        self.columns: dict[str, dict[int, Column]] = defaultdict(dict)
        #: By whether they include start-up, and by variant: milliseconds a frame, for each input.
        self._costs: dict[bool, dict[int, array[float]]] = defaultdict(dict)

    def add(self, place: int, result: Result) -> None:
        self.records[place] = result.record
        if result.record.status == "failed":
            return
        for variant, scores in result.scores.items():
            for metric, score in scores.items():
                if variant not in self.columns[metric]:
                    self.columns[metric][variant] = Column(score, self._inputs)
                self.columns[metric][variant].add(place, score)
        for variant, cost in result.costs.items():
            self._costs[result.cold].setdefault(variant, array("d")).append(cost)

    @property
    def done(self) -> list[int]:
        """The places of the inputs that did not fail, in order."""
        return sorted(place for place, one in self.records.items() if one.status != "failed")

    def costs(self) -> dict[int, float]:
        """Each variant's median, which leaves out start-up if it can."""
        costs = self._costs[False] or self._costs[True]
        return {variant: median(own) for variant, own in costs.items()}

    def column(self, metric: str, variant: int, places: Sequence[int]) -> list[Score | None]:
        found = self.columns[metric].get(variant)
        return [found.score(place) if found else None for place in places]

    def scores_of(self, place: int, variant: int) -> Iterator[tuple[str, Score]]:
        for metric, columns in self.columns.items():
            if variant in columns and (score := columns[variant].score(place)):
                yield metric, score
