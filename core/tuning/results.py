"""What a search found, and the files that say so."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from tectum.comparison.sheet import Sheet
from tectum.comparison.statistics import standings
from tectum.graph.yaml_file import dump_yaml
from tectum.media.files import write_csv
from tectum.runner.record import Record
from tectum.tuning.search import WHOLE, Candidate

BEST = "best.yaml"
FILES = (BEST, "best.npz", "scores.csv", "per_input.csv", "trials.csv", "folds.csv", "run.json")
VARIANTS = ("default", "tuned")


class HeldOut:
    """Each input's scores with the default graph, and with the one that its fold chose."""

    def __init__(self, default: Sheet, tuned: Sheet, folds: Mapping[int, int]) -> None:
        self._sheets = default, tuned
        #: By the place of each input that both could score.
        self.folds = {place: folds[place] for place in tuned.done}

    def means(self, leading: str, seed: int) -> Iterator[dict[str, Any]]:
        for metric in dict.fromkeys([leading, *self._sheets[0].columns]):
            columns = (sheet.column(metric, 0, list(self.folds)) for sheet in self._sheets)
            scores = {variant: column for variant, column in enumerate(columns) if any(column)}
            for variant, s in sorted(standings(scores, seed).items()) if scores else ():
                row = {"variant": VARIANTS[variant], "metric": metric}
                yield row | {"mean": s.mean, "low": s.low, "high": s.high}

    def per_input(self) -> Iterator[dict[str, Any]]:
        for place, fold in self.folds.items():
            for variant, sheet in zip(VARIANTS, self._sheets, strict=True):
                row = {"variant": variant, "input": sheet.records[place].path}
                for metric, score in sheet.scores_of(place, 0):
                    yield row | {"metric": metric, "value": score.value, "fold": fold}


class Tuning(list[dict[str, Any]]):
    """The rows of `scores.csv`, as dicts that pandas accepts. The rest are attributes."""

    #: The name of the score that was searched for.
    metric: str
    #: The chosen value of each searched key.
    best: dict[str, Any]
    #: The graph file with those values.
    graph: Path
    trials: list[dict[str, Any]]
    folds: list[dict[str, Any]]
    inputs: list[Record]
    _held_out: HeldOut

    @cached_property
    def per_input(self) -> list[dict[str, Any]]:
        return list(self._held_out.per_input())

    def write_tables(self, folder: Path) -> None:
        tables = {
            "scores": iter(self),
            "per_input": self._held_out.per_input(),
            "trials": iter(self.trials),
            "folds": iter(self.folds),
        }
        for name, rows in tables.items():
            first = next(rows)
            cells = (map(as_cell, row.values()) for row in chain([first], rows))
            write_csv(folder / f"{name}.csv", list(first), cells)


def tabulate(
    held_out: HeldOut,
    candidates: Sequence[Candidate],
    chosen: Mapping[int, Candidate],
    keys: Sequence[str],
    metric: str,
    seed: int,
) -> Tuning:
    """`chosen` is by search, and `keys` are those that were searched."""
    found = Tuning(held_out.means(metric, seed))
    found._held_out = held_out
    found.metric = metric
    found.best = chosen[WHOLE].settings
    found.trials = [
        _described(c, keys) | {metric: c.values[WHOLE] if c.values else None, "failure": c.fault}
        for c in candidates
    ]
    found.folds = [{"fold": f} | _described(c, keys) for f, c in chosen.items() if f != WHOLE]
    return found


def as_cell(value: Any) -> Any:
    """As it would be typed after `--set`."""
    if isinstance(value, float):
        return float(f"{value:.7g}")
    return dump_yaml(value, flow=True).strip() if isinstance(value, list | dict) else value


def _described(candidate: Candidate, keys: Sequence[str]) -> dict[str, Any]:
    return {"trial": candidate.number + 1} | {key: candidate.settings.get(key) for key in keys}
