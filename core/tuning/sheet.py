"""One variant's scores on every metric, packed so that an input takes a few hundred bytes."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from tectum.comparison.trial import Result
from tectum.runner.record import Record
from tectum.tuning.scorebook import measured_rows
from tectum.values.scores import Score


class Sheet:
    """Inputs go by their names."""

    def __init__(self) -> None:
        #: By metric: any one of its scores, which says how they are pooled and which way is better.
        self.examples: dict[str, Score] = {}
        self.records: dict[str, Record] = {}
        self._rows: dict[str, dict[str, bytes]] = defaultdict(dict)

    def add(self, result: Result) -> None:
        """The result is of one variant."""
        self.records[result.record.name] = result.record
        for metric, score in result.scores.get(0, {}).items():
            rows = measured_rows(score)
            self.examples.setdefault(metric, replace(score, rows=rows, roc=None))
            self._rows[metric][result.record.name] = rows.tobytes()

    def has_failed(self, name: str) -> bool:
        return self.records[name].status == "failed"

    def score(self, metric: str, name: str) -> Score | None:
        if (data := self._rows[metric].get(name)) is None:
            return None
        example = self.examples[metric]
        rows = np.frombuffer(data, example.rows.dtype).reshape(-1, example.rows.shape[1])
        return replace(example, rows=rows)
